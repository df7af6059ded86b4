import { hash } from 'node:crypto';

export const minorNumber = (version) => Number(/\d+\.(\d+)/.exec(version)[1]);

export function compareVersions(one, other) {
  const [a, b] = [one, other].map((version) => version.match(/\d+/g).slice(0, 4).map(Number));
  return a.map((number, index) => number - b[index]).find(Boolean) ?? 0;
}

const LAST_OF_AL2 = 32;

/** Each version with the first and the last Kubernetes minor that it supports. The ranges are test data. */
const ADD_ONS = {
  'vpc-cni': [
    ['v1.18.6-eksbuild.1', 29, 31],
    ['v1.19.0-eksbuild.1', 29, 32],
    ['v1.19.5-eksbuild.3', 30, 32],
    ['v1.20.1-eksbuild.1', 31, 34],
    ['v1.21.0-eksbuild.2', 32, 35],
  ],
  coredns: [
    ['v1.11.1-eksbuild.9', 29, 31],
    ['v1.11.4-eksbuild.2', 30, 32],
    ['v1.12.1-eksbuild.2', 33, 35],
  ],
  'kube-proxy': [29, 30, 31, 32, 33, 34, 35].map((minor) => [
    `v1.${minor}.0-eksbuild.2`,
    minor,
    minor + 1,
  ]),
};

/** What AWS offers: Kubernetes versions, AMI releases and add-on versions. */
export class Catalog {
  minors = ['1.29', '1.30', '1.31', '1.32', '1.33', '1.34', '1.35'];
  /** By minor, `{ standard, extended }` in milliseconds. */
  endsOfSupport = {};
  addOns = structuredClone(ADD_ONS);
  #dates = [20260901, 20261001];

  publishAmi() {
    this.#dates.push(this.#dates.at(-1) + 1);
  }

  /** Oldest first. A release of Bottlerocket serves every minor. */
  releases(amiType, minor) {
    if (amiType.startsWith('AL2_') && minorNumber(minor) > LAST_OF_AL2) return [];
    return this.#dates.map((date, index) =>
      amiType.startsWith('BOTTLEROCKET')
        ? `1.${40 + index}.0-${hash('sha1', String(date)).slice(0, 8)}`
        : `${minor}.${index + 3}-${date}`,
    );
  }

  latestRelease(amiType, minor) {
    return this.releases(amiType, minor).at(-1);
  }

  /** Oldest first. */
  addOnVersions(name, minor) {
    const supports = ([, first, last]) => minorNumber(minor) >= first && minorNumber(minor) <= last;
    return (this.addOns[name] ?? []).filter(supports).map(([version]) => version);
  }
}

export const imageOf = (amiType, minor, release) =>
  `ami-${hash('sha1', [amiType, minor, release].join()).slice(0, 17)}`;
