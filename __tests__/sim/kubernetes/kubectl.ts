import { constants } from 'node:os';
import { Failure, readKubeconfig } from './kubeconfig.js';
import { proxy } from './proxy.js';
import { RELEASED_COMMANDS } from './released/commands.js';

const GLOBAL_FLAGS = ['kubeconfig', 'request-timeout', 'cache-dir'];
const START_SECONDS = 0.15;

/** Only these forms are simulated: each must have what it `needs`, and may have what it `takes`. */
const COMMANDS = {
  proxy: { needs: ['unix-socket', 'disable-filter', 'append-server-path'], run: proxy },
  ...RELEASED_COMMANDS,
};

/** Plays the `kubectl` command. `clusters` is a list that may still grow. */
export function kubectlStandIn(clusters) {
  return { run: (launch) => start(clusters, launch) };
}

function start(clusters, launch) {
  const killer = new AbortController();
  const killed = killer.signal;
  const unlessKilled = (write) => (text) => void (killed.aborted || write(text));
  const call = {
    ...launch,
    ...parseArguments(launch.args),
    stdout: unlessKilled(launch.stdout),
    stderr: unlessKilled(launch.stderr),
    killed,
    sockets: new Map(),
    async sleep(ms) {
      await call.clock?.sleep(ms, killed);
      killed.throwIfAborted();
    },
  };
  const explain = (error) => {
    if (killed.aborted) return 128 + constants.signals[killed.reason];
    if (!(error instanceof Failure)) throw error;
    call.stderr(`${error.message}\n`);
    return 1;
  };
  return {
    exited: execute(clusters, call).catch(explain),
    signal: (name) => killer.abort(name),
    listenerOn: (path) => (killed.aborted ? undefined : call.sockets.get(path)),
  };
}

function parseArguments(args) {
  const flags = {};
  const words = [];
  for (const argument of args) {
    const [, name, value = true] = /^--?([^=]+)(?:=(.*))?$/s.exec(argument) ?? [];
    if (name) flags[name] = value;
    else words.push(argument);
  }
  const command = words.splice(0, COMMANDS[words[0]] ? 1 : 2).join(' ');
  return { command, operands: words, flags };
}

async function execute(clusters, call) {
  checkUsage(call);
  Object.assign(call, readKubeconfig(call));
  call.cluster = clusters.find(({ server }) => server === call.server);
  const { clock, second } = call.cluster ?? clusters[0] ?? {};
  call.clock = clock;
  await call.sleep(START_SECONDS * second);
  return (await COMMANDS[call.command].run(call)) ?? 0;
}

function checkUsage({ command, flags }) {
  if (!COMMANDS[command]) throw new Failure(`error: unknown command "${command}" for "kubectl"`);
  const { needs, takes = [] } = COMMANDS[command];
  const required = [...needs, 'kubeconfig'].map((flag) => flag.split('='));
  const known = [...GLOBAL_FLAGS, ...takes, ...required.map(([name]) => name)];
  const unknown = Object.keys(flags).find((name) => !known.includes(name));
  if (unknown) throw new Failure(`error: unknown flag: --${unknown}`);
  const missing = required.find(([name, value]) => (value ? flags[name] !== value : !flags[name]));
  if (missing) throw new Failure(`error: ${command} is simulated only with --${missing.join('=')}`);
}
