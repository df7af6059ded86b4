import { Failure } from './failure.js';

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
  /** Pool sizes that the first release put in its tokens. Nothing acts on them. */
  readonly sizes?: Readonly<Record<string, number>>;
  /** For a follow-up that finds no checkpoint. They are no part of the link's name. */
  readonly marks?: readonly Mark[];
}

/** Shows that a rollout was open in this chain. */
export interface Mark {
  readonly rolloutKey: string;
  /** Of the settings that it was approved with. */
  readonly digest: string;
  /** The link of its first step in the chain. */
  readonly link: number;
}

export function formatToken({ chain, link, commit, workersOnly }: Token): string {
  return `${chain}-${link}-${commit}${workersOnly ? '-workers' : ''}`;
}

/** The whole value of the `rollout` input. */
export function formatInput(token: Token): string {
  return [
    formatToken(token),
    ...Object.entries(token.sizes ?? {}).map(([key, size]) => `~${key}.${size}`),
    ...(token.marks ?? []).map(({ rolloutKey, digest, link }) => `+${rolloutKey}${digest}.${link}`),
  ].join('');
}

const TOKEN =
  /(\d{1,19}\.\d{1,4})-([1-9]\d{0,5})-([0-9a-f]{40,64})(-workers)?((?:~[a-z0-9]{1,20}\.[1-9]\d{0,3})*)((?:\+[0-9a-f]{12}\.[1-9]\d{0,5})*)/i;

export function mentionsToken(text: string): boolean {
  return TOKEN.test(text);
}

export function parseToken(text: string): Token | undefined {
  const trimmed = text.trim();
  if (trimmed === '') return undefined;
  const [whole, chain, link, commit, suffix, sizes = '', marks = ''] = TOKEN.exec(trimmed) ?? [];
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
      marks: marks === '' ? undefined : marks.toLowerCase().split('+').slice(1).map(parseMark),
    };
  }
  throw new Failure(
    'invalid-input',
    `The workflow's rollout input, "${trimmed.slice(0, 100)}", is not a token of this action. Leave it empty when you start a run yourself.`,
  );
}

function parseMark(text: string): Mark {
  return { rolloutKey: text.slice(0, 6), digest: text.slice(6, 12), link: Number(text.slice(13)) };
}

export function nextToken({ chain, link, commit, workersOnly }: Token): Token {
  return { chain, link: link + 1, commit, workersOnly };
}
