import { remembering } from '../remember.js';
import { minorNumber } from './catalog.js';

const OTHER_LABELS = {
  'self-managed': {},
  karpenter: { 'karpenter.sh/nodepool': 'default' },
  fargate: { 'eks.amazonaws.com/compute-type': 'fargate' },
  auto: { 'eks.amazonaws.com/compute-type': 'auto', 'karpenter.sh/nodepool': 'general-purpose' },
};

const machine = (name, zone, kubelet, labels, ready = true) => ({
  id: name,
  name,
  providerID: `aws:///${zone}/i-${name.split('.')[0]}`,
  labels: { ...labels, 'topology.kubernetes.io/zone': zone },
  kubeletVersion: `v${kubelet}-eks-473151a`,
  ready,
});

const groupMachine = remembering((name, zone, kubelet, group, image, templateId, template) =>
  machine(name, zone, kubelet, {
    'eks.amazonaws.com/nodegroup': group,
    'eks.amazonaws.com/nodegroup-image': image,
    ...(templateId && {
      'eks.amazonaws.com/sourceLaunchTemplateId': templateId,
      'eks.amazonaws.com/sourceLaunchTemplateVersion': String(template),
    }),
  }),
);

function machineOf(group, node) {
  const { kubelet, image, template } = node.build;
  const templateId = group.launchTemplate?.id;
  return groupMachine(node, node.name, node.zone, kubelet, group.name, image, templateId, template);
}

/** A test's view of one cluster: the truth, whatever the API shows, and ways to disturb it. */
export class EksHandle {
  kind = 'eks';
  id;
  name;
  /** The groups that a complete rollout does not answer for. */
  leftOut = [];
  #cluster;
  #timeline;

  constructor(cluster, timeline) {
    Object.assign(this, { id: cluster.arn, name: cluster.name });
    this.#cluster = cluster;
    this.#timeline = timeline;
  }

  /** The model itself, brought up to the present. */
  get model() {
    this.#timeline.catchUp();
    return this.#cluster;
  }

  get master() {
    const { version, running } = this.model;
    return { version, minor: version, busy: Boolean(running) };
  }

  get busy() {
    return this.model.allRunning.length > 0;
  }

  /** By name, the versions that run. */
  get addOns() {
    return Object.fromEntries(this.model.addOns.map(({ name, installed }) => [name, installed]));
  }

  group(name) {
    return this.model.group(name);
  }

  /** The nodes as Kubernetes knows them. One that has yet to join is not among them. */
  nodes() {
    const { groups, otherNodes, zones } = this.model;
    return [
      ...groups.flatMap((group) =>
        group.nodes.filter(({ ready }) => ready).map((node) => machineOf(group, node)),
      ),
      ...otherNodes.map(({ name, kind, version }) =>
        machine(name, zones[0], `${version}.2`, OTHER_LABELS[kind]),
      ),
    ];
  }

  /** The names of the groups that have a node on another minor. */
  outdated(minor = this.master.version) {
    const isOld = ({ build }) => minorNumber(build.kubelet) !== minorNumber(minor);
    return this.model.groups.filter(({ nodes }) => nodes.some(isOld)).map(({ name }) => name);
  }

  /**
   * Makes the next `count` updates of a `master`, `pool` or `add-on`, or of the one with that `name`,
   * `fail` or `hang`. A group's does so after `afterNodes` nodes, with the error `code`.
   */
  spoil(kind, fate = 'fail', options = {}) {
    const { count = 1, ...details } = options;
    this.model.fates[kind].push(...Array.from({ length: count }, () => ({ fate, ...details })));
  }

  /** Lets hanging updates go on. */
  release() {
    for (const update of this.model.allRunning)
      if (update.spoilt?.fate === 'hang') update.spoilt = undefined;
  }

  /** Plays `effect` at its exact time, once somebody looks. */
  after(ms, effect) {
    this.#timeline.catchUp();
    this.#timeline.after(ms, effect);
  }
}
