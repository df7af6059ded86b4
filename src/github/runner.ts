import * as core from '@actions/core';
import { existsSync } from 'node:fs';

/** The runner's side of a step. */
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
