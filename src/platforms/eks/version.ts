import { compareVersions, type Version } from '../../rollout/model/version.js';

/** How many minors a kubelet may trail its control plane. */
export const SKEW = 3;

/** The API's reference demands that groups match the control plane before it moves. */
export const STRICT_SKEW = 1;

/** The minor of `1.32`, or of a kubelet's `v1.32.3-eks-473151a`. Empty for any other text. */
export function parseMinor(text = ''): Version {
  return (/^v?(\d+)\.(\d+)/.exec(text.trim()) ?? []).slice(1).map(Number);
}

/** An add-on's `v1.19.5-eksbuild.3`, with the build as its fourth number. */
export function parseAddOnVersion(text = ''): Version {
  return (text.match(/\d+/g) ?? []).map(Number);
}

/** Amazon Linux's `1.32.3-20250620` and Windows' `1.32-2025.06.13`, but not Bottlerocket's. */
export function minorOfRelease(release: string, amiType: string): Version | undefined {
  const minor = /^(AL2|WINDOWS)/.test(amiType) ? parseMinor(release) : [];
  return minor.length > 0 ? minor : undefined;
}

/** For two releases of one AMI type. Bottlerocket's end in a commit, which has no order. */
export function compareReleases(one: string, other: string, amiType: string): number {
  const numbersOf = (release: string) =>
    parseAddOnVersion(amiType.startsWith('BOTTLEROCKET') ? release.split('-')[0] : release);
  return compareVersions(numbersOf(one), numbersOf(other));
}
