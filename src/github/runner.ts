export interface Annotation {
  readonly title?: string;
  readonly file?: string;
  readonly startLine?: number;
}

/** The runner's side of a step, shaped like `@actions/core`. */
export interface Runner {
  /** Writes to standard output, which the runner scans for workflow commands. */
  info(line: string): void;
  startGroup(title: string): void;
  endGroup(): void;
  notice(message: string): void;
  warning(message: string, annotation?: Annotation): void;
  error(message: string, annotation?: Annotation): void;
  setFailed(message: string): void;
  setOutput(name: string, value: string): void;
  setSecret(value: string): void;
  /** The post step finds the value in `STATE_<name>`. */
  saveState(name: string, value: string): void;
  writeSummary(markdown: string): Promise<void>;
}
