import { isDeepStrictEqual } from 'node:util';
import { AwsError } from '../eks/refusal.js';
import { Failure } from './invocation.js';
import { parseGoDuration } from './timing.js';

// Follows the Update functions of terraform-provider-aws 6.46.0, in internal/service/eks/.

const BY = 'provider';
const POLL_SECONDS = 10;

const changes = ({ before, after }, ...names) =>
  names.some((name) => !isDeepStrictEqual(before[name], after[name]));

/** Sends one request and waits for its update. A refusal is never tried again. */
async function operate({ call, timing, after, cluster }, minutes, send) {
  let update;
  try {
    update = send(cluster.model);
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    throw new Failure(`StatusCode: ${error.status}, ${error.type}: ${error.message}`);
  }
  const configured = after.timeouts?.update;
  const deadline =
    call.now() + (configured ? parseGoDuration(configured) : minutes * 60 * timing.second);
  for (let pause = 0.1; cluster.model.allRunning.includes(update); pause *= 2) {
    await call.sleep(Math.min(pause, POLL_SECONDS) * timing.second, { interruptible: true });
    if (call.interrupted) throw new Failure('context canceled');
    if (call.now() >= deadline)
      throw new Failure("timeout while waiting for state to become 'Successful'");
  }
  if (update.status !== 'Successful')
    throw new Failure(`unexpected state 'Failed': ${update.errors[0].errorCode}`);
}

export async function updateCluster(context) {
  const { version, force_update_version: force } = context.after;
  if (changes(context, 'version'))
    await operate(context, 60, (model) => model.updateVersion({ version, force }, BY));
}

export const updateConfigRequest = (block) => ({
  maxUnavailable: block.max_unavailable || undefined,
  maxUnavailablePercentage: block.max_unavailable_percentage || undefined,
  updateStrategy: block.update_strategy || undefined,
});

export async function updateGroup(context) {
  const { after } = context;
  const name = after.node_group_name;
  const ifChanged = (attribute, value = after[attribute]) =>
    changes(context, attribute) ? value : undefined;
  if (changes(context, 'version', 'release_version', 'launch_template')) {
    const [template] = after.launch_template;
    const request = {
      version: ifChanged('version'),
      releaseVersion: ifChanged('release_version'),
      launchTemplate: template && { id: template.id, version: template.version },
      force: after.force_update_version,
    };
    await operate(context, 60, (model) => model.updateGroupVersion(name, request, BY));
  }
  if (!changes(context, 'labels', 'scaling_config', 'update_config')) return;
  const request = {
    updateConfig: ifChanged('update_config', updateConfigRequest(after.update_config[0])),
    scalingConfig: ifChanged('scaling_config', {
      desiredSize: after.scaling_config[0].desired_size,
    }),
    labels: { addOrUpdateLabels: after.labels },
  };
  await operate(context, 60, (model) => model.updateGroupConfig(name, request, BY));
}

export async function updateAddOn(context) {
  const { after } = context;
  if (!changes(context, 'addon_version', 'service_account_role_arn', 'configuration_values'))
    return;
  const request = {
    addonVersion: after.addon_version,
    serviceAccountRoleArn: after.service_account_role_arn || undefined,
    configurationValues: after.configuration_values || undefined,
  };
  await operate(context, 20, (model) => model.updateAddOn(after.addon_name, request, BY));
}
