import {
  compareVersions,
  formatVersion,
  minorsAhead,
  type Version,
} from '../../rollout/model/version.js';
import type { EksApi } from './api.js';
import { parseAddOnVersion } from './version.js';

/** One version of an add-on, and the minors of Kubernetes that it supports. */
export interface Offer {
  readonly shown: string;
  readonly version: Version;
  readonly minors: readonly string[];
}

/** Oldest first. Empty for an add-on that EKS does not list. */
export async function readOffers(eks: EksApi, name: string, need?: 'optional') {
  const addOns = await eks.addOnVersions(name, need);
  return addOns
    ?.flatMap(({ addonVersions }) => addonVersions)
    .map(({ addonVersion: shown, compatibilities }): Offer => {
      const minors = compatibilities.map(({ clusterVersion }) => clusterVersion);
      return { shown, version: parseAddOnVersion(shown), minors };
    })
    .sort((a, b) => compareVersions(a.version, b.version));
}

export function supports({ minors }: Offer, minor: Version): boolean {
  return minors.includes(formatVersion(minor));
}

/** EKS stops listing a version that is too old for any cluster. */
export function offerOf(shown: string, offers: readonly Offer[]): Offer {
  const listed = offers.find((offer) => offer.shown === shown);
  return listed ?? { shown, version: parseAddOnVersion(shown), minors: [] };
}

/**
 * The least that an add-on has to move while the control plane is on `minor`: to a version that the
 * `next` minor supports too, or else to one that this does.
 */
export function chooseTarget(
  current: Offer,
  usable: readonly Offer[],
  minor: Version,
  next?: Version,
) {
  const candidates = [current, ...usable].filter((offer) => supports(offer, minor));
  return candidates.find((offer) => next && supports(offer, next)) ?? candidates[0] ?? current;
}

/** The way to `target` through each of the add-on's own minors, as AWS advises. */
export function pathTo(target: Offer, current: Offer, usable: readonly Offer[]): Offer[] {
  const between = usable.filter(
    ({ version }, index) =>
      minorsAhead(version, current.version) > 0 &&
      minorsAhead(target.version, version) > 0 &&
      minorsAhead(usable[index + 1]?.version ?? [], version) !== 0,
  );
  return target === current ? [] : [...between, target];
}
