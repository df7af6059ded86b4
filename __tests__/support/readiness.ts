export const STRICT = { readiness: 'strict' };
export const FLOWS = {
  group: 'flowcontrol.apiserver.k8s.io',
  version: 'v1beta3',
  resource: 'flowschemas',
};
export const FLOWS_ID = 'removed-api/flowcontrol.apiserver.k8s.io/v1beta3/flowschemas';
export const calling = (removedRelease, api = FLOWS) => [{ ...api, removedRelease }];

export const previewOf = async (world) => (await world.byHand('plan'))[0];
export const verdictOf = ({ summary }) => summary.split('\n').filter(Boolean)[1];
export const rowOf = ({ summary }, id) =>
  summary.split('\n').find((line) => line.includes(`\`${id}\``));
