export interface ArtifactRef {
  readonly id: number;
  readonly runId: number;
  /** `sha256:<hex>`, as the REST API lists it. */
  readonly digest: string;
}

/** Artifacts that each hold one text. */
export interface Artifacts {
  /** Resolves to `exists` when this run already has an artifact of that name. */
  upload(name: string, text: string): Promise<'created' | 'exists'>;
  /** Resolves to undefined when the content does not match the digest. */
  download(artifact: ArtifactRef): Promise<string | undefined>;
}
