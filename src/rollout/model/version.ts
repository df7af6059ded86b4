/** Major, minor and then as many finer numbers as are known, such as patch and build. */
export type Version = readonly number[];

export function compareVersions(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.length, b.length); index++) {
    const difference = (a[index] ?? 0) - (b[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

export function minorOf(version: Version): Version {
  return version.slice(0, 2);
}

/** How many minors `a` is ahead of `b`: negative if behind, and infinite across majors. */
export function minorsAhead(a: Version, b: Version): number {
  const majors = (a[0] ?? 0) - (b[0] ?? 0);
  return majors === 0 ? (a[1] ?? 0) - (b[1] ?? 0) : majors * Infinity;
}

export function nextMinor([major = 0, minor = 0]: Version): Version {
  return [major, minor + 1];
}

export function formatVersion(version: Version, buildSeparator = '_'): string {
  return [version.slice(0, 3).join('.'), ...version.slice(3)].join(buildSeparator);
}
