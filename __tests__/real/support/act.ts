import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { kubeconfigFor } from '../../sim/ibm/kubeconfig.js';
import { ibmNodes } from '../../sim/kubernetes/index.js';
import { actExecutor, Scheduler } from '../../sim/runner/index.js';
import { bareClone } from '../../support/bare-clone.js';
import { PROJECT } from '../../support/live-world.js';
import { ROOT_MODULES, SHIPPED, workflowText } from '../../support/shipped-workflow.js';
import { QUICK, standInWorld } from '../../support/stand-in-world.js';
import { issueCertificate } from './certificate.js';
import { pathWith } from './path.js';
import { fixed } from './ibm-rollout.js';
import { serveOverTls } from './tls-kubernetes.js';

const read = (path) => parse(workflowText(path));

const REPOSITORY = 'OWNER/terraform-rolling-upgrade';

/**
 * Offline, the actions that fetch things are replaced by what they would leave behind. act does not
 * know `$/`, so that is resolved as the runner does it, in ResolveSelfRepositoryReferences.
 */
function withoutDownloads(workflow) {
  for (const job of Object.values(workflow.jobs)) {
    job.steps &&= job.steps.flatMap((step) => {
      if (step.uses?.startsWith('$/'))
        return { ...step, uses: `${REPOSITORY}${step.uses.slice(1)}@v1` };
      // The caller's token cannot read a private repository but its own.
      if (step.with?.repository) return { run: 'exit 1' };
      if (step.uses?.startsWith('actions/checkout'))
        return { run: `mkdir -p ${ROOT_MODULES.join(' ')}` };
      if (step.uses?.startsWith('aws-actions/')) {
        const { 'role-to-assume': role, 'aws-region': region } = step.with;
        return { if: step.if, run: `echo "Signed in as ${role} in ${region}"` };
      }
      return step.uses?.startsWith('hashicorp/') ? [] : step;
    });
  }
  return workflow;
}

/** `readiness: strict` stops where the cluster cannot be read. Resolves to the path of a kubeconfig. */
async function serveKubernetes({ cluster, bin }) {
  const certificate = issueCertificate('kubernetes', 'IP:127.0.0.1');
  const port = await serveOverTls({ nodes: ibmNodes(cluster) }, certificate, () => true);
  const kubeconfig = kubeconfigFor(cluster.name, `https://127.0.0.1:${port}`);
  kubeconfig.clusters[0].cluster['certificate-authority'] = certificate.file;
  kubeconfig.users[0].user = { token: 'kubernetes-token' };
  const file = join(bin, 'kubeconfig');
  writeFileSync(file, JSON.stringify({ ...kubeconfig, 'current-context': cluster.name }));
  return file;
}

const SHOW_OUTPUTS = {
  needs: 'upgrade',
  'runs-on': 'ubuntu-latest',
  steps: [
    {
      run: 'echo "Outputs: ${{ needs.upgrade.outputs.status }} ${{ needs.upgrade.outputs.step }}"',
    },
  ],
};

/** Runs a workflow as it is shipped, but for its timing. The runner itself sets `ofRunner`. */
export async function runExample(
  path,
  { env = '', secrets = {}, inputs = {}, vars = {}, ofRunner = {} } = {},
) {
  const world = await standInWorld({ timing: { master: fixed(8), provision: fixed(6) } });
  onTestFinished(world.close);
  const { github, cloud, origin } = world;
  const action = bareClone();
  cpSync(join(PROJECT, '.github'), join(action, '.github'), { recursive: true });
  const reusable = withoutDownloads(read('.github/workflows/upgrade.yml'));
  writeFileSync(join(action, '.github/workflows/upgrade.yml'), stringify(reusable));

  const workflow = withoutDownloads(read(path));
  const { IC_API_KEY, ...endpoints } = cloud.env(origin);
  const lines = Object.entries(endpoints).map((pair) => ` ${pair.join(' = ')}\r\n`);
  const jobs = Object.values(workflow.jobs);
  for (const job of jobs) {
    const caller = job.steps?.find((step) => step.uses?.startsWith(REPOSITORY)) ?? job;
    Object.assign(caller.with, { ...QUICK, ...caller.with, 'time-budget': '15s', ...inputs });
    if (caller.with.readiness === 'strict') caller.with.kubeconfig = await serveKubernetes(world);
    if (caller !== job) continue;
    job.with.env = lines.join('') + env;
    for (const name of Object.keys(secrets)) job.secrets[name] = `\${{ secrets.${name} }}`;
  }
  if (workflow.jobs.upgrade?.uses) workflow.jobs.later = SHOW_OUTPUTS;
  github.addWorkflow({ file: SHIPPED, yaml: stringify(workflow) });

  const executor = actExecutor({
    origin,
    path: `${world.bin}:${pathWith('act', 'kubectl', 'node')}:/usr/bin:/bin`,
    localRepositories: { [`${REPOSITORY}@v1`]: action },
    env: { ...(jobs.every((job) => job.steps) && endpoints), ...ofRunner },
    vars,
    secrets: { IC_API_KEY, ...secrets },
  });
  world.scheduler = new Scheduler({ github, executor, timing: { startDelay: 50, setupTime: 0 } });
  return world;
}

export const statusesUnderAct = (jobs) =>
  jobs.map((job) => [...job.log.matchAll(/set-output:: status=([a-z-]+)/g)].at(-1)?.[1]);
