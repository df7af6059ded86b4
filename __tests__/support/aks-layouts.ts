import { settingsBlocks } from '../sim/terraform/azurerm-resources.js';

// Ways to declare an AKS cluster. Each gives the cluster's `address`, `addressOf` a pool, and `bump`,
// which raises every version that the configuration has.

const CLUSTER_TYPE = 'Microsoft.ContainerService/managedClusters@2025-10-01';
const POOL_TYPE = 'Microsoft.ContainerService/managedClusters/agentPools@2025-10-01';

/** The first pool is the default one. `versionOf` gives a pool's `orchestrator_version`. */
function declareAzurerm(terraform, cluster, { prefix = '', versionOf, options = {} }) {
  const { name, id, model } = cluster;
  const address = `${prefix}azurerm_kubernetes_cluster.${name}`;
  const [first, ...others] = model.pools;
  const addressOf = (pool) =>
    pool === first.name ? address : `${prefix}azurerm_kubernetes_cluster_node_pool.${name}-${pool}`;
  const argumentsOf = (pool) => ({
    name: pool.name,
    vm_size: pool.properties.vmSize,
    orchestrator_version: versionOf(pool, address),
    upgrade_settings: settingsBlocks(pool.settings),
  });
  let defaultPool = argumentsOf(first);
  const attributes = { name, kubernetes_version: model.spelling, default_node_pool: [defaultPool] };
  terraform.imported(address, attributes, { ignoreChanges: options.ignoredOfCluster });
  for (const pool of others) {
    const own = { dependsOn: [address], ignoreChanges: options.ignoredOfPool };
    terraform.imported(
      addressOf(pool.name),
      { kubernetes_cluster_id: id, ...argumentsOf(pool) },
      own,
    );
  }

  const edit = (changes) => terraform.edit(address, changes);
  function editPool(pool, changes) {
    if (pool !== first.name) return terraform.edit(addressOf(pool), changes);
    defaultPool = { ...defaultPool, ...changes };
    return edit({ default_node_pool: [defaultPool] });
  }
  const literal = model.pools.filter((pool) => typeof versionOf(pool, address) === 'string');
  function bump(version = '1.32.6') {
    edit({ kubernetes_version: version });
    for (const pool of literal) editPool(pool.name, { orchestrator_version: version });
  }
  return { address, addressOf, edit, editPool, bump };
}

const bodyOf = (pool, version) => ({
  properties: pool ? { orchestratorVersion: version } : { kubernetesVersion: version },
});

/** Azure/aks/azurerm ignores its resources' versions, and sends each when a keeper of it is replaced. */
function declareOldModule(terraform, cluster) {
  const prefix = `module.${cluster.name}.`;
  const declared = declareAzurerm(terraform, cluster, {
    prefix,
    versionOf: (pool) => pool.spelling,
    options: {
      ignoredOfCluster: ['kubernetes_version', 'default_node_pool'],
      ignoredOfPool: ['orchestrator_version'],
    },
  });
  const { id, model } = cluster;
  const parts = [undefined, ...model.pools].map((pool) => ({
    pool,
    keeper: `${prefix}null_resource.keeper-${pool?.name ?? 'master'}`,
    sender: `${prefix}azapi_update_resource.version-${pool?.name ?? 'master'}`,
  }));
  const pause = `${prefix}time_sleep.interval_before_cluster_update`;
  for (const { pool, keeper, sender } of parts) {
    const version = (pool ?? model).spelling;
    terraform.existing(keeper, { triggers: { version } }, { forceNew: ['triggers'] });
    if (!pool) {
      const options = { dependsOn: [declared.address, keeper], replaceTriggeredBy: keeper };
      terraform.existing(pause, { create_duration: '30s' }, options);
    }
    const attributes = {
      type: pool ? POOL_TYPE : CLUSTER_TYPE,
      resource_id: pool ? `${id}/agentPools/${pool.name}` : id,
      body: bodyOf(pool, version),
    };
    const dependsOn = [
      keeper,
      declared.address,
      ...(pool ? [declared.addressOf(pool.name), parts[0].sender] : [pause]),
    ];
    terraform.imported(sender, attributes, {
      dependsOn,
      ignoreChanges: ['body'],
      replaceTriggeredBy: keeper,
    });
  }
  for (const { name } of model.pools.slice(1))
    terraform.edit(
      declared.addressOf(name),
      {},
      { dependsOn: [declared.address, parts[0].sender] },
    );
  function bump(version = '1.32.6') {
    declared.bump(version);
    for (const { pool, keeper, sender } of parts) {
      terraform.edit(keeper, { triggers: { version } });
      terraform.edit(sender, { body: bodyOf(pool, version) });
    }
  }
  return { ...declared, bump };
}

/** Azure/avm-res-containerservice-managedcluster has only azapi resources. */
function declareVerifiedModule(terraform, cluster) {
  const { name, id, model } = cluster;
  const prefix = `module.${name}.`;
  const address = `${prefix}azapi_resource.this`;
  const sender = `${prefix}azapi_update_resource.kubernetes_version`;
  const [first] = model.pools;
  const addressOf = (pool) =>
    pool === first.name
      ? `${prefix}azapi_update_resource.default_agent_pool`
      : `${prefix}module.nodepools["${pool}"].azapi_resource.this`;
  const own = {
    type: CLUSTER_TYPE,
    name,
    parent_id: id.split('/providers/')[0],
    body: bodyOf(undefined, model.spelling),
  };
  terraform.imported(address, own, { ignoreChanges: ['body'] });
  terraform.imported(sender, own, { dependsOn: [address] });
  const bodies = {};
  for (const pool of model.pools) {
    const body = (bodies[pool.name] = bodyOf(pool, pool.spelling));
    const dependsOn = pool === first ? [address, sender] : [address];
    terraform.imported(
      addressOf(pool.name),
      { type: POOL_TYPE, name: pool.name, parent_id: id, body },
      { dependsOn },
    );
  }
  function editPool(pool, changes) {
    bodies[pool] = { properties: { ...bodies[pool].properties, ...changes } };
    terraform.edit(addressOf(pool), { body: bodies[pool] });
  }
  function bump(version = '1.32.6') {
    terraform.edit(sender, { body: bodyOf(undefined, version) });
    for (const pool of Object.keys(bodies)) editPool(pool, { orchestratorVersion: version });
  }
  return { address, addressOf, editPool, bump };
}

const withVersions = (versionOf) => (terraform, cluster) =>
  declareAzurerm(terraform, cluster, { versionOf });

export const LAYOUTS = {
  /** Every version is a literal. */
  plain: withVersions((pool) => pool.spelling),
  /** Only the cluster has one. */
  unversioned: withVersions(() => null),
  /** Each pool but the default one has the cluster's `current_kubernetes_version`. */
  following: withVersions((pool, cluster) =>
    pool.properties.mode === 'System'
      ? null
      : (_, refs) => refs.get(cluster, 'current_kubernetes_version'),
  ),
  'old module': declareOldModule,
  'verified module': declareVerifiedModule,
};
