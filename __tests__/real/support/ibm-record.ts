// Records __tests__/fixtures/ibm/ from the real provider: npx tsx __tests__/real/support/ibm-record.ts
import { writeFileSync } from 'node:fs';
import { realClock } from '../../sim/clock.js';
import { IbmCloud } from '../../sim/ibm/index.js';
import { importCluster } from './ibm.js';

function save(name, content) {
  const text = typeof content === 'string' ? content : `${JSON.stringify(content, null, 1)}\n`;
  writeFileSync(new URL(`../../fixtures/ibm/${name}`, import.meta.url), text);
}

/** These two repeat what `resource_changes` says. */
const trim = (plan) => ({ ...plan, prior_state: undefined, planned_values: undefined });

async function record(kind) {
  const cloud = new IbmCloud({ clock: realClock });
  const pools = [{ name: 'default' }, { name: 'edge', os: 'UBUNTU_20_64' }];
  const cluster = cloud.addCluster({ kind, zones: 2, pools });
  const module = kind === 'classic' ? 'platform' : undefined;
  const root = await importCluster(cloud, cluster, { module });
  try {
    save(`${kind}-state.json`, JSON.parse(await root.run('state', 'pull')));
    save(`${kind}-graph.dot`, await root.run('graph', '-type=plan'));
    save(`${kind}-plan-empty.json`, trim(await root.plan()));
    root.edit({ kube_version: '1.32', update_all_workers: true });
    root.editPool('edge', { operating_system: 'UBUNTU_24_64' });
    save(`${kind}-plan-upgrade.json`, trim(await root.plan()));
    root.edit({ operating_system: 'UBUNTU_26_64' });
    const probe = [`-replace=${root.address}`, `-target=${root.address}`, '-refresh=false'];
    save(`${kind}-plan-replace.json`, trim(await root.plan(...probe)));
  } finally {
    await root.close();
  }
}

await Promise.all(['vpc', 'classic'].map(record));
