import { z } from 'zod';
import { parseJson } from '../../http/json.js';
import { minorsAhead, type Version } from '../../rollout/model/version.js';
import type { Aws } from './api.js';
import { parameterReply } from './replies.js';

export const LAST_OF_AMAZON_LINUX_2 = [1, 32];

export function isAmazonLinux2(amiType: string): boolean {
  return amiType.startsWith('AL2_');
}

export function hasEnded(amiType: string, minor: Version): boolean {
  return isAmazonLinux2(amiType) && minorsAhead(minor, LAST_OF_AMAZON_LINUX_2) > 0;
}

/** The public parameter of Systems Manager that has the newest release, from the EKS user guide. */
export function parameterOf(amiType: string, minor: string): string | undefined {
  const [, family, architecture = '', flavour = ''] =
    /^(AL2|AL2023|BOTTLEROCKET)_(x86_64|ARM_64)_?(\w*)$/.exec(amiType) ?? [];
  const arch = architecture === 'ARM_64' ? 'arm64' : architecture;
  const variant = flavour.toLowerCase().replaceAll('_', '-');
  const linux = (image: string) =>
    `/aws/service/eks/optimized-ami/${minor}/${image}/recommended/release_version`;
  if (family === 'AL2023') return linux(`amazon-linux-2023/${arch}/${variant}`);
  if (family === 'AL2')
    return linux(['amazon-linux-2', arch === 'arm64' ? arch : variant].filter(Boolean).join('-'));
  if (family) {
    const name = ['aws-k8s', minor, variant].filter(Boolean).join('-');
    return `/aws/service/bottlerocket/${name}/${arch}/latest/image_version`;
  }
  const [, edition, year] = /^WINDOWS_(CORE|FULL)_(\d+)_/.exec(amiType) ?? [];
  const image = `Windows_Server-${year ?? ''}-English-${edition === 'CORE' ? 'Core' : 'Full'}`;
  return edition && `/aws/service/ami-windows-latest/${image}-EKS_Optimized-${minor}`;
}

const windowsImage = z.object({ release_version: z.string() });

/** Empty if AWS has no such parameter. */
export async function readLatestRelease({ ssm }: Aws, Name: string): Promise<string> {
  const value = (Name && (await ssm.read('', parameterReply, undefined, { Name }))) ?? '';
  return parseJson(value, windowsImage)?.release_version ?? value;
}
