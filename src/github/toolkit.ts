import { DefaultArtifactClient } from '@actions/artifact';
import * as core from '@actions/core';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../rollout/model/failure.js';
import type { Artifacts } from './artifacts.js';
import type { Runner } from './runner.js';

const FILE_NAME = 'checkpoint.json';

export const toolkitRunner: Runner = {
  info: core.info,
  startGroup: core.startGroup,
  endGroup: core.endGroup,
  notice: core.notice,
  warning: core.warning,
  error: core.error,
  setFailed: core.setFailed,
  setOutput: core.setOutput,
  setSecret: core.setSecret,
  saveState: core.saveState,
  writeSummary: async (markdown) => {
    await core.summary.addRaw(markdown).write();
  },
};

export const toolkitArtifacts: Artifacts = {
  upload: (name, text) =>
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

  download: ({ id, runId, digest }) =>
    inFolder(`Read artifact ${id}`, async (path) => {
      const [repositoryOwner = '', repositoryName = ''] =
        process.env.GITHUB_REPOSITORY?.split('/') ?? [];
      const token = core.getInput('github-token');
      const findBy = { token, workflowRunId: runId, repositoryOwner, repositoryName };
      const options = { path, findBy, expectedHash: digest };
      const { digestMismatch } = await new DefaultArtifactClient().downloadArtifact(id, options);
      if (digestMismatch) return undefined;
      try {
        return readFileSync(join(path, FILE_NAME), 'utf8');
      } catch {
        return undefined;
      }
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
