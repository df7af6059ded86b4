import { Failure } from '../failure.js';
import type { TokenSizes } from '../surge/recovery.js';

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
  /** A spare copy for a follow-up that finds no checkpoint. It is no part of the link's name. */
  readonly sizes?: TokenSizes;
}

export function formatToken({ chain, link, commit, workersOnly }: Token): string {
  return `${chain}-${link}-${commit}${workersOnly ? '-workers' : ''}`;
}

const MOST_SIZES = 10;

/** The whole value of the `rollout` input. */
export function formatInput(token: Token): string {
  const sizes = Object.entries(token.sizes ?? {}).slice(0, MOST_SIZES);
  return formatToken(token) + sizes.map(([key, size]) => `~${key}.${size}`).join('');
}

const TOKEN =
  /(\d{1,19}\.\d{1,4})-([1-9]\d{0,5})-([0-9a-f]{40,64})(-workers)?((?:~[a-z0-9]{1,20}\.[1-9]\d{0,3})*)/i;

export function mentionsToken(text: string): boolean {
  return TOKEN.test(text);
}

export function parseToken(text: string): Token | undefined {
  const trimmed = text.trim();
  if (trimmed === '') return undefined;
  const [whole, chain, link, commit, suffix, sizes = ''] = TOKEN.exec(trimmed) ?? [];
  if (whole === trimmed && chain && commit) {
    return {
      chain,
      link: Number(link),
      commit: commit.toLowerCase(),
      workersOnly: suffix !== undefined,
      sizes: Object.fromEntries(
        [...sizes.toLowerCase().matchAll(/~(\w+)\.(\d+)/g)].map(([, key = '', size]) => [
          key,
          Number(size),
        ]),
      ),
    };
  }
  throw new Failure(
    'invalid-input',
    `The workflow's rollout input, "${trimmed.slice(0, 100)}", is not a token of this action. Leave it empty when you start a run yourself.`,
  );
}

export function nextToken({ chain, link, commit, workersOnly }: Token, sizes?: TokenSizes): Token {
  return { chain, link: link + 1, commit, workersOnly, sizes };
}
