import { MINUTE } from '../sim/clock.js';

const ZONES = ['us-south-1', 'us-south-2', 'us-south-3'];
const [OLD, NEW] = [
  [1, 31, 8, 1550],
  [1, 32, 7, 1543],
];

/** A read of a cluster whose master is upgraded, as is about a third of each pool and zone. */
export function largeView(size, names = ['default', 'edge', 'batch', 'storage']) {
  const perZone = Math.ceil(size / names.length / ZONES.length);
  const settings = { 'operating system': 'UBUNTU_24_64' };
  const unitsOf = (pool) =>
    Array.from({ length: perZone * ZONES.length }, (_, index) => ({
      id: `kube-cq7simulated00000001-large-${pool}-${index.toString(16).padStart(8, '0')}`,
      ...{ pool, zone: ZONES[index % ZONES.length], condition: 'up', detail: 'deployed, normal' },
      ...{
        version: index < 2 * perZone ? OLD : NEW,
        offer: NEW,
        settings,
        providerWouldRoll: true,
        nodes: { total: 1, done: 0 },
      },
    }));
  const pools = names.map((name) => ({
    ...{ name, settings, sizes: Object.fromEntries(ZONES.map((zone) => [zone, perZone])) },
    resizing: { key: name, size: perZone, removalOrder: unitsOf(name).map(({ id }) => id) },
  }));
  return {
    ...{ name: 'large', pools, units: names.flatMap(unitsOf), strategy: 'nodes', skew: 2 },
    ...{ master: { version: NEW, state: 'ready', detail: '' }, buildSeparator: '_' },
    usual: { master: 30 * MINUTE, worker: 15 * MINUTE },
  };
}
