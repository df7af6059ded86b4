import { DefaultArtifactClient } from '@actions/artifact';
import * as core from '@actions/core';
import { attempt } from 'es-toolkit';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../rollout/model/failure.js';

export type Runner = typeof toolkitRunner;

export const toolkitRunner = {
  info: core.info,
  startGroup: core.startGroup,
  endGroup: core.endGroup,
  notice: core.notice,
  warning: core.warning,
  error: core.error,
  setFailed: core.setFailed,
  setSecret: core.setSecret,
  saveState: core.saveState,
  /** In a container job the action can outlive its step, whose files the runner then removes. */
  setOutput(name: string, value: string): void {
    if (existsSync(process.env.GITHUB_OUTPUT ?? '')) core.setOutput(name, value);
  },
  async writeSummary(markdown: string): Promise<void> {
    await core.summary.addRaw(markdown).write();
  },
};

const FILE_NAME = 'checkpoint.json';

export interface ArtifactRef {
  readonly id: number;
  readonly runId: number;
  /** `sha256:<hex>`, as the REST API lists it. */
  readonly digest: string;
}

export type Artifacts = typeof toolkitArtifacts;

/** Artifacts that each hold one text. */
export const toolkitArtifacts = {
  /** Resolves to `exists` when this run already has an artifact of that name. */
  upload: (name: string, text: string) =>
    inFolder(`Save artifact ${name}`, async (folder) => {
      const file = join(folder, FILE_NAME);
      writeFileSync(file, text);
      try {
        await new DefaultArtifactClient().uploadArtifact(name, [file], folder);
        return 'created';
      } catch (error) {
        if (messageOf(error).includes('(409)')) return 'exists';
        throw error;
      }
    }),

  /** Resolves to undefined when the content does not match the digest. */
  download: ({ id, runId, digest }: ArtifactRef) =>
    inFolder(`Read artifact ${id}`, async (path) => {
      const [repositoryOwner = '', repositoryName = ''] =
        process.env.GITHUB_REPOSITORY?.split('/') ?? [];
      const token = core.getInput('github-token');
      const findBy = { token, workflowRunId: runId, repositoryOwner, repositoryName };
      const options = { path, findBy, expectedHash: digest };
      const { digestMismatch } = await new DefaultArtifactClient().downloadArtifact(id, options);
      if (digestMismatch) return undefined;
      return attempt(() => readFileSync(join(path, FILE_NAME), 'utf8'))[1] ?? undefined;
    }),
};

/** The library logs a dozen lines for each transfer, so they are folded into a group. */
async function inFolder<T>(title: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(
    join(process.env.RUNNER_TEMP ?? tmpdir(), 'rolling-upgrade-artifact-'),
  );
  try {
    return await core.group(title, () => use(folder));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
