import { z } from 'zod';
import { arrayOf } from '../../http/json.js';
import { HOLD_LABEL, type KubeNode } from '../../rollout/model/kubernetes.js';
import { conditionOf, conditions, labels, resources } from './fields.js';

/** Marks a cordon as the action's own. Its value is the version of this convention. */
export const CORDON_MARK = 'terraform-rolling-upgrade/cordon';
export const TAINT_KEY = 'terraform-rolling-upgrade/outdated';

/** Others, such as those of the node problem detector, may be true on a healthy node. */
const BAD_CONDITIONS = ['NetworkUnavailable', 'MemoryPressure', 'DiskPressure', 'PIDPressure'];

/** A taint keeps all its fields, as a patch has to send the whole list back. */
const taint = z.looseObject({ key: z.string(), value: z.string().optional(), effect: z.string() });

export const nodeObject = z
  .object({
    metadata: z.object({
      name: z.string(),
      resourceVersion: z.string().optional(),
      labels,
      annotations: labels,
    }),
    spec: z
      .object({
        providerID: z.string().default(''),
        unschedulable: z.boolean().default(false),
        taints: arrayOf(taint),
      })
      .prefault({ taints: [] }),
    status: z
      .object({
        conditions,
        allocatable: resources,
        nodeInfo: z.object({ kubeletVersion: z.string() }).optional(),
      })
      .prefault({ conditions: [] }),
  })
  .transform(({ metadata, spec, status }): KubeNode & { resourceVersion?: string } => {
    const { name, labels, annotations, resourceVersion } = metadata;
    const statusOf = (type: string) => conditionOf(type, status.conditions)?.status;
    const isReady = statusOf('Ready') === 'True';
    const theirs = spec.unschedulable ? 'theirs' : undefined;
    return {
      name,
      labels,
      resourceVersion,
      isReady,
      isSilent: statusOf('Ready') === 'Unknown',
      faults: [
        ...(isReady ? [] : ['NotReady']),
        ...BAD_CONDITIONS.filter((type) => statusOf(type) === 'True'),
      ],
      providerId: spec.providerID,
      kubelet: status.nodeInfo?.kubeletVersion ?? '',
      isSchedulable: !spec.unschedulable,
      // A mark that outlives its cordon must go too, or it would claim somebody's later one.
      cordon: CORDON_MARK in annotations ? 'ours' : theirs,
      isTainted: spec.taints.some(({ key }) => key === TAINT_KEY),
      isHeld: (labels[HOLD_LABEL] ?? 'false').toLowerCase() !== 'false',
      taints: spec.taints,
      allocatable: status.allocatable,
    };
  });
