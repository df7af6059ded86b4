import type { Runner } from './github/runner.js';
import type { Host } from './host.js';
import { finishAftercare } from './terraform/aftercare.js';

type PostHost = Pick<Host, 'env' | 'clock' | 'processes'> & {
  readonly runner: Pick<Runner, 'info' | 'warning'>;
};

/** The post step, for when the main one was killed before it could clean up. */
export function cleanUp({ env, clock, processes, runner }: PostHost): Promise<void> {
  const log = {
    info: (text: string) => runner.info(text),
    warn: (text: string) => runner.warning(text),
  };
  return finishAftercare(env.STATE_aftercare, { env, clock, processes, log });
}
