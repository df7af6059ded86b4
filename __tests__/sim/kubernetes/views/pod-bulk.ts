const SETTINGS = 14;
const MOUNTS = ['config', 'cache', 'certificates'];

const fieldsOf = (...names) => Object.fromEntries(names.map((name) => [`f:${name}`, {}]));

const keyed = (items, key, fields) =>
  Object.fromEntries(
    items.map((item) => [
      `k:${JSON.stringify({ [key]: item[key] })}`,
      { '.': {}, ...(fields ?? fieldsOf(...Object.keys(item))) },
    ]),
  );

/** Adds what makes a real pod about 5 KB long. The values differ by pod, as real ones do. */
export function enlarge({ metadata, spec, status }) {
  const env = Array.from({ length: SETTINGS }, (_, index) => ({
    name: `APP_SETTING_${index}`,
    value: `${metadata.name}.${metadata.namespace}.svc.cluster.local:${8000 + index}`,
  }));
  const volumeMounts = MOUNTS.map((name) => ({ name, readOnly: true, mountPath: `/etc/${name}` }));
  const volumes = MOUNTS.map((name) => ({ name, configMap: { name, defaultMode: 420 } }));
  const container = {
    ...spec.containers[0],
    env,
    volumeMounts,
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    imagePullPolicy: 'Always',
  };
  const containerFields = {
    ...fieldsOf(...Object.keys(container)),
    'f:env': keyed(env, 'name'),
    'f:volumeMounts': keyed(volumeMounts, 'mountPath'),
  };
  const specFields = {
    ...fieldsOf('dnsPolicy', 'enableServiceLinks', 'restartPolicy', 'schedulerName'),
    'f:containers': keyed([container], 'name', containerFields),
    'f:volumes': keyed(volumes, 'name'),
  };
  const statusFields = { 'f:conditions': keyed(status.conditions, 'type'), ...fieldsOf('phase') };
  const time = metadata.creationTimestamp;
  const update = { operation: 'Update', apiVersion: 'v1', time, fieldsType: 'FieldsV1' };
  const managedFields = [
    { manager: 'kube-controller-manager', ...update, fieldsV1: { 'f:spec': specFields } },
    {
      manager: 'kubelet',
      ...update,
      fieldsV1: { 'f:status': statusFields },
      subresource: 'status',
    },
  ];
  return {
    metadata: { ...metadata, managedFields },
    spec: {
      ...spec,
      volumes: [...(spec.volumes ?? []), ...volumes],
      containers: [container],
      dnsPolicy: 'ClusterFirst',
      schedulerName: 'default-scheduler',
      enableServiceLinks: true,
    },
    status,
  };
}
