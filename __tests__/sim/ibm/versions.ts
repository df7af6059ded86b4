const OFFERED = {
  kubernetes: { major: 1, oldest: 28, newest: 36, maxSkew: 2 },
  openshift: { major: 4, oldest: 14, newest: 21, maxSkew: 1 },
};

export const minorNumber = (version) => parseInt(version.split('.')[1]);
export const minorOf = (version) => `${parseInt(version)}.${minorNumber(version)}`;
export const arrow = (from, to) => `${from} --> ${to} (pending)`;

const patchOf = (minor) => 4 + (minorNumber(minor) % 5);

/** The versions on offer to one cluster. Workers have their own stream, ahead of the master's. */
export class Catalog {
  maxSkew;
  #offered;
  #suffix;
  #published = new Map();

  constructor(openshift) {
    this.#offered = openshift ? OFFERED.openshift : OFFERED.kubernetes;
    this.#suffix = openshift ? '_openshift' : '';
    this.maxSkew = this.#offered.maxSkew;
  }

  offers(minor) {
    const { major, oldest, newest } = this.#offered;
    const number = minorNumber(minor);
    return parseInt(minor) === major && number >= oldest && number <= newest;
  }

  master(minor) {
    return `${minor}.${patchOf(minor)}_1540${this.#suffix}`;
  }

  worker(minor) {
    const ahead = 1 + (this.#published.get(minor) ?? 0);
    return `${minor}.${patchOf(minor) + ahead}_${1540 + 3 * ahead}${this.#suffix}`;
  }

  publishWorkerPatch(minor) {
    this.#published.set(minor, (this.#published.get(minor) ?? 0) + 1);
    return this.worker(minor);
  }
}

/** CAPTURES, and for the form of a date DOCS, vpc-firewall.md. */
export function listVersions({ endsOfService }) {
  const list = ({ major, oldest, newest }) =>
    Array.from({ length: newest - oldest + 1 }, (_, index) => ({
      major,
      minor: oldest + index,
      patch: patchOf(`${major}.${oldest + index}`),
      default: oldest + index === newest - 1,
      end_of_service: endsOfService[`${major}.${oldest + index}`] ?? '',
    }));
  return { kubernetes: list(OFFERED.kubernetes), openshift: list(OFFERED.openshift) };
}
