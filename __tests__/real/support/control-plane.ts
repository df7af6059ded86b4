import { execFile, execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { vi } from 'vitest';
import { connect } from './control-plane-api.js';
import { LAZY_GC } from './terraform.js';

const START_UP = { timeout: 120_000, interval: 200 };
const CONTROLLER_FLAGS = [
  '--controllers=deployment,replicaset,disruption,daemonset,statefulset,job,cronjob,horizontalpodautoscaling',
  '--horizontal-pod-autoscaler-sync-period=1s',
  // Time runs faster here, and the default limit would hold the controllers back.
  '--kube-api-qps=200',
];
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [{ level: 'Metadata', resources: [{ resources: ['pods/eviction'] }] }],
};

/** Real etcd, kube-apiserver, controller-manager and scheduler, from PATH. It has no nodes yet. */
export async function startControlPlane(serverFlags = []) {
  const directory = mkdtempSync(join(tmpdir(), 'control-plane-'));
  const daemons = new Daemons(directory);
  const stop = async () => {
    await daemons.stop();
    rmSync(directory, { recursive: true, force: true });
  };
  try {
    const admin = createAdminCertificate(directory);
    const { kubeconfig, api } = await startApiServer(directory, daemons, serverFlags);
    const kubeconfigPath = join(directory, 'kubeconfig');
    writeFileSync(kubeconfigPath, JSON.stringify(kubeconfig), { mode: 0o600 });
    const flags = [`--kubeconfig=${kubeconfigPath}`, '--leader-elect=false', '--secure-port=0'];
    await daemons.start('kube-controller-manager', [...flags, ...CONTROLLER_FLAGS]);
    await daemons.start('kube-scheduler', flags);
    const own = [`--kubeconfig=${kubeconfigPath}`, `--cache-dir=${join(directory, 'cache')}`];
    const kubectl = (...args) => runKubectl([...own, ...args]);
    const evictions = () => readEvictions(directory);
    return { directory, kubeconfig, kubeconfigPath, admin, ...api, kubectl, evictions, stop };
  } catch (error) {
    const logs = daemons.lastWords();
    await stop();
    throw new Error(`The control plane did not start.\n${logs}`, { cause: error });
  }
}

/** The evictions that the server has accepted, by its audit log. */
function readEvictions(directory) {
  const lines = readFileSync(join(directory, 'audit.log'), 'utf8').split('\n').slice(0, -1);
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ responseStatus }) => responseStatus.code === 201)
    .map(({ objectRef, user, impersonatedUser = user }) => ({
      pod: objectRef.name,
      user: impersonatedUser.username,
    }));
}

/** A kubeconfig's user. The certificate is its own authority. */
function createAdminCertificate(directory) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /O=system:masters/CN=admin';
  const args = `${request} -keyout admin.key -out admin.crt`.split(' ');
  execFileSync('openssl', args, { cwd: directory, stdio: 'pipe' });
  const read = (name) => readFileSync(join(directory, name), 'base64');
  return { 'client-certificate-data': read('admin.crt'), 'client-key-data': read('admin.key') };
}

async function startApiServer(directory, daemons, flags) {
  const [etcd, peers, apiServer] = await freeAddresses(3);
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(directory, 'sa.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(directory, 'tokens.csv'), `${token},admin,1,system:masters\n`);
  writeFileSync(join(directory, 'audit.json'), JSON.stringify(AUDIT_POLICY));
  await daemons.start('etcd', [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=http://${etcd}`,
    `--advertise-client-urls=http://${etcd}`,
    `--listen-peer-urls=http://${peers}`,
  ]);
  await daemons.start('kube-apiserver', [
    `--etcd-servers=http://${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${apiServer.split(':')[1]}`,
    '--endpoint-reconciler-type=none',
    '--cert-dir=certs',
    '--token-auth-file=tokens.csv',
    '--client-ca-file=admin.crt',
    '--authorization-mode=RBAC',
    '--service-account-key-file=sa.key',
    '--service-account-signing-key-file=sa.key',
    '--service-account-issuer=https://control-plane.invalid',
    '--service-cluster-ip-range=10.0.0.0/24',
    '--audit-policy-file=audit.json',
    '--audit-log-path=audit.log',
    // Both need controllers that do not run here.
    '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
    ...flags,
  ]);
  const server = `https://${apiServer}`;
  return vi.waitFor(async () => {
    const ca = readFileSync(join(directory, 'certs/apiserver.crt'));
    const api = connect({ server, token, ca });
    await api.request('GET', '/readyz');
    await api.request('GET', '/api/v1/namespaces/default');
    return { api, kubeconfig: kubeconfigFor({ server, token, ca }) };
  }, START_UP);
}

function kubeconfigFor({ server, token, ca }) {
  const cluster = { server, 'certificate-authority-data': ca.toString('base64') };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'real',
    clusters: [{ name: 'real', cluster }],
    contexts: [{ name: 'real', context: { cluster: 'real', user: 'admin' } }],
    users: [{ name: 'admin', user: { token } }],
  };
}

async function freeAddresses(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const addresses = servers.map((server) => `127.0.0.1:${server.address().port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}

const runKubectl = (args) =>
  new Promise((resolve) => {
    execFile('kubectl', args, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });

class Daemons {
  #directory;
  #children = new Map();

  constructor(directory) {
    this.#directory = directory;
  }

  async start(name, args) {
    const log = openSync(this.#logOf(name), 'w');
    const env = { ...process.env, ...LAZY_GC };
    const child = spawn(name, args, { cwd: this.#directory, env, stdio: ['ignore', log, log] });
    closeSync(log);
    await once(child, 'spawn');
    this.#children.set(name, { child, exited: once(child, 'exit') });
  }

  lastWords() {
    const tail = (name) => `${name}: ${readFileSync(this.#logOf(name), 'utf8').slice(-1000)}`;
    return [...this.#children.keys()].map(tail).join('\n');
  }

  /** Their data is thrown away, and a graceful end would wait for open watches. */
  async stop() {
    const children = [...this.#children.values()];
    for (const { child } of children) child.kill('SIGKILL');
    await Promise.all(children.map(({ exited }) => exited));
  }

  #logOf(name) {
    return join(this.#directory, `${name}.log`);
  }
}
