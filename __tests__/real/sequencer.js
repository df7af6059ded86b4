import { basename } from 'node:path';
import { BaseSequencer } from 'vitest/node';

/**
 * The long files start first, so that none is left to run alone at the end. Those that keep a core
 * busy with a provider are spread between those that mostly wait.
 */
const FIRST = [
  ...['eks-upgrade', 'ibm-upgrade', 'gke-upgrade', 'stand-in', 'act'],
  ...['ibm-plan', 'drain', 'ibm-defaults', 'terraform-plan', 'terragrunt-rollout'],
  ...['aks-upgrade', 'drain-parity', 'pacing', 'steering'],
  ...['approval', 'bad-nodes', 'terraform-cancel', 'released-rollouts'],
  ...['aks-azapi', 'kubeconfigs', 'terraform-oldest', 'diagnosis'],
  ...['ibm-surge', 'busy-cluster', 'ibm-module', 'terragrunt'],
];

function placeOf({ project, moduleId }) {
  const place = project.name === 'real' ? FIRST.indexOf(basename(moduleId, '.test.ts')) : -1;
  return place < 0 ? FIRST.length : place;
}

export class Sequencer extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => placeOf(a) - placeOf(b));
  }
}
