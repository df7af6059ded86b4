// Times a whole `command: plan` run of the action, whose Terraform answers with a large plan.
// Every resource changes and has a sensitive value, and half of them depend on a held cluster.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { upgrading } from '../support/upgrading.js';
import { chainTo, enlargePlan } from './support/large-plan.js';

const SIZES = [10, 1000, 5000, 10_000, 20_000, 40_000, 75_000];
const REPEATS = 3;

const processorTime = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;

async function measure(size) {
  const { world, cluster, terraform } = upgrading({ inputs: { 'ignore-diffs': '*:labels.stamp' } });
  let [bytes, timeOfTerraform] = [0, 0];
  function print(pieces, stdout) {
    const start = processorTime();
    let length = 0;
    for (const piece of pieces) {
      stdout(piece);
      length += piece.length;
    }
    timeOfTerraform += processorTime() - start;
    return length;
  }

  const { run } = terraform;
  terraform.run = (launch) => {
    const { args, stdout } = launch;
    if (args[0] === 'graph') print(chainTo(cluster.address, size), stdout);
    if (args[0] !== 'show' || bytes > 0) return run.call(terraform, launch);
    const enlarge = (text) => (bytes = print(enlargePlan(JSON.parse(text), size), stdout));
    return run.call(terraform, { ...launch, stdout: enlarge });
  };

  const start = processorTime();
  const [job] = await world.byHand('plan');
  const time = processorTime() - start - timeOfTerraform;
  const deferred = Number(/until the roll is over: .* and (\d+) more/.exec(job.log)?.[1] ?? 0);
  if (job.outputs.status !== 'planned' || Math.abs(deferred - size / 2) > 10)
    throw new Error(`The plan of ${size} resources was misjudged:\n${job.log}`);
  return { bytes, time, peak: process.resourceUsage().maxRSS * 1024 };
}

/** A process for each run, since a peak of memory never falls again. */
function measureApart(size) {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), String(size)];
  const runs = Array.from({ length: REPEATS }, () =>
    JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })),
  );
  const median = (name) => runs.map((run) => run[name]).sort((a, b) => a - b)[REPEATS >> 1];
  return { bytes: median('bytes'), time: median('time'), peak: median('peak') };
}

/** The last two columns leave out the first row's cost. They stay level if the growth is linear. */
function printTable() {
  const mebibytes = (bytes) => `${Math.round(bytes / 2 ** 20)} MiB`;
  const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);
  const totals = ['Resources', 'Plan JSON', 'Processor time', 'Peak memory'];
  const head = [...totals, 'Time per 1,000', 'Memory per 1,000'];
  printRow(head);
  printRow(head.map(() => '--:'));
  let base;
  for (const size of SIZES) {
    const { bytes, time, peak } = measureApart(size);
    base ??= { size, time, peak };
    const thousands = (size - base.size) / 1000;
    printRow([
      size.toLocaleString('en'),
      mebibytes(bytes),
      `${(time / 1000).toFixed(2)} s`,
      mebibytes(peak),
      thousands > 0 ? `${Math.round((time - base.time) / thousands)} ms` : '',
      thousands > 0 ? mebibytes((peak - base.peak) / thousands) : '',
    ]);
  }
}

if (process.argv[2]) console.log(JSON.stringify(await measure(Number(process.argv[2]))));
else printTable();
