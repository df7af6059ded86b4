// The memory of the action's processes, from Linux's /proc.
import { attempt } from 'es-toolkit';
import { readdirSync, readFileSync } from 'node:fs';

const INTERVAL = 100;

/** A process can end between being listed and being read. */
const read = (pid, file) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'))[1] ?? '';

function listProcesses() {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => {
    const status = read(pid, 'status');
    const field = (name) => new RegExp(`^${name}:\\s*(\\S+)`, 'm').exec(status)?.[1];
    const bytes = (name) => Number(field(name) ?? 0) * 1024;
    const parent = field('PPid');
    return { pid, parent, name: field('Name'), now: bytes('VmRSS'), peak: bytes('VmHWM') };
  });
}

/** The steps that this process has started, and all that descends from them. */
function findTree() {
  const all = listProcesses();
  const childrenOf = (pid) => all.filter(({ parent }) => parent === pid);
  const tree = childrenOf(String(process.pid)).filter(({ pid }) =>
    /dist\/(main|post)\//.test(read(pid, 'cmdline')),
  );
  for (const { pid } of tree) tree.push(...childrenOf(pid));
  return tree;
}

/** In seconds. The kernel counts in hundredths. */
function processorTimeOf({ pid }) {
  const [user = 0, system = 0] = read(pid, 'stat').split(') ').at(-1).split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

const sum = (processes, key) => processes.reduce((total, one) => total + one[key], 0);

/**
 * Samples until the result is called, which gives the peaks. A sample can miss a spike, so `bound`
 * adds up each process's own high-water mark, as if they had all come at once.
 */
export function sampleAction() {
  const peaks = { sampled: 0, bound: 0, node: 0, kubectl: 0, kubectls: 0, processorTime: 0 };
  const timer = setInterval(() => {
    const tree = findTree();
    const kubectls = tree.filter(({ name }) => name === 'kubectl');
    const sample = {
      sampled: sum(tree, 'now'),
      bound: sum(tree, 'peak'),
      node: tree[0]?.peak ?? 0,
      kubectl: sum(kubectls, 'peak'),
      kubectls: kubectls.length,
      processorTime: tree[0] ? processorTimeOf(tree[0]) : 0,
    };
    for (const [key, value] of Object.entries(sample)) peaks[key] = Math.max(peaks[key], value);
  }, INTERVAL);
  return () => {
    clearInterval(timer);
    return peaks;
  };
}
