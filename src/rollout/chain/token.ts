import { Failure } from '../failure.js';

/**
 * Names a link of a chain of runs. It depends on the run alone, never on a rollout, so that all
 * the jobs of one run ask for the same follow-up.
 */
export interface Token {
  /** The id and attempt of the run that began the chain. */
  readonly chain: string;
  readonly link: number;
  /** The commit that this run was started for. */
  readonly commit: string;
  /** The chain took over a roll of workers, so nobody has approved an apply for it. */
  readonly workersOnly: boolean;
}

export function formatToken({ chain, link, commit, workersOnly }: Token): string {
  return `${chain}-${link}-${commit}${workersOnly ? '-workers' : ''}`;
}

const TOKEN = /(\d{1,19}\.\d{1,4})-([1-9]\d{0,5})-([0-9a-f]{40,64})(-workers)?/i;

export function mentionsToken(text: string): boolean {
  return TOKEN.test(text);
}

export function parseToken(text: string): Token | undefined {
  const trimmed = text.trim();
  if (trimmed === '') return undefined;
  const [whole, chain, link, commit, suffix] = TOKEN.exec(trimmed) ?? [];
  if (whole === trimmed && chain && commit) {
    return {
      chain,
      link: Number(link),
      commit: commit.toLowerCase(),
      workersOnly: suffix !== undefined,
    };
  }
  throw new Failure(
    'invalid-input',
    `The workflow's rollout input, "${trimmed.slice(0, 100)}", is not a token of this action. Leave it empty when you start a run yourself.`,
  );
}

export function nextToken({ chain, link, commit, workersOnly }: Token): Token {
  return { chain, link: link + 1, commit, workersOnly };
}
