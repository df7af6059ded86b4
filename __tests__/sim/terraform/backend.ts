import { writeFileSync } from 'node:fs';
import { parseAddress } from './addresses.js';
import { Failure } from './invocation.js';
import { providerOf, TERRAFORM_VERSION } from './recordings.js';
import { parseGoDuration } from './timing.js';

/** A remote backend. `state.instances` maps addresses to `{ attributes, sensitive, tainted }`. */
export class Backend {
  state = {
    lineage: '3f2c9a4e-51d7-4b68-9c0e-7a1d5e8b2f46',
    serial: 1,
    instances: {},
    outputs: {},
  };
  lock;
  refusedWrites = 0;
  #locksTaken = 0;

  newLock(now, details) {
    const ID = `6d1f0b52-8c3a-4e97-b214-${String(++this.#locksTaken).padStart(12, '0')}`;
    const Created = new Date(now).toISOString().replace('T', ' ').replace('Z', '000000 +0000 UTC');
    const holder = {
      Operation: 'OperationTypeApply',
      Who: 'runner@ci',
      Version: TERRAFORM_VERSION,
    };
    return { ID, Path: '', ...holder, Created, Info: '', ...details };
  }

  async withLock(call, Operation, retryInterval, work) {
    if (call.flag('lock') === 'false') return work();
    const deadline = call.now() + parseGoDuration(call.flag('lock-timeout') ?? '0s');
    while (this.lock) {
      if (call.now() >= deadline || call.interrupted) throw contention(this.lock);
      await call.sleep(Math.min(retryInterval, deadline - call.now()), { interruptible: true });
    }
    this.lock = this.newLock(call.now(), { Operation });
    try {
      return await work();
    } finally {
      if (!call.killed) this.lock = undefined;
    }
  }

  save(call, { instances, outputs }) {
    const { state } = this;
    if (JSON.stringify([instances, outputs]) === JSON.stringify([state.instances, state.outputs])) {
      return;
    }
    const next = structuredClone({ ...state, instances, outputs, serial: state.serial + 1 });
    if (this.refusedWrites > 0) {
      this.refusedWrites--;
      writeFileSync(call.path('errored.tfstate'), JSON.stringify(toStateFile(next)));
      call.report(
        new Failure('Failed to save state', 'Error saving state: HTTP error: 500').diagnostic,
      );
      throw new Failure(
        'Failed to persist state to backend',
        'The state has been written to the file "errored.tfstate" in the current working directory.\n\nTo retry writing this state, use the following command:\n    terraform state push errored.tfstate\n',
      );
    }
    this.state = next;
  }

  push(file, { force }) {
    const { lineage, serial } = this.state;
    if (!force && file.lineage !== lineage) {
      throw new Failure(
        `Failed to write state: cannot import state with lineage "${file.lineage}"`,
      );
    }
    if (!force && file.serial < serial) {
      throw new Failure(`Failed to write state: cannot import state with serial ${file.serial}`);
    }
    if (this.refusedWrites > 0) {
      this.refusedWrites--;
      throw new Failure('Failed to persist state: HTTP error: 500');
    }
    this.state = fromStateFile(file);
  }
}

function contention(lock) {
  const lines = Object.entries(lock).map(([name, value]) => `  ${`${name}:`.padEnd(11)}${value}`);
  return new Failure(
    'Error acquiring the state lock',
    `Error message: HTTP remote state already locked: ID=${lock.ID}\nLock Info:\n${lines.join('\n')}\n\n\nTerraform acquires a state lock to protect the state from being written\nby multiple users at the same time.`,
  );
}

export function toStateFile({ lineage, serial, instances, outputs }) {
  const resources = {};
  for (const [address, { attributes, sensitive, tainted }] of Object.entries(instances)) {
    const { module, mode, type, name, key } = parseAddress(address);
    const provider = `provider["${providerOf(type)}"]`;
    const resource = { module, mode, type, name, provider, instances: [] };
    (resources[[module, mode, type, name].join()] ??= resource).instances.push({
      index_key: key,
      status: tainted ? 'tainted' : undefined,
      schema_version: 0,
      attributes,
      sensitive_attributes: sensitive.map((value) => [{ type: 'get_attr', value }]),
    });
  }
  const header = { version: 4, terraform_version: TERRAFORM_VERSION, serial, lineage };
  return { ...header, outputs, resources: Object.values(resources), check_results: null };
}

function fromStateFile({ lineage, serial, outputs, resources }) {
  const instances = {};
  for (const { module, mode, type, name, instances: stored } of resources) {
    const block = [module, mode === 'data' && mode, type, name].filter(Boolean).join('.');
    for (const { index_key: key, status, attributes, sensitive_attributes: paths } of stored) {
      instances[key === undefined ? block : `${block}[${JSON.stringify(key)}]`] = {
        attributes,
        sensitive: paths.map(([step]) => step.value),
        tainted: status === 'tainted',
      };
    }
  }
  return { lineage, serial, instances, outputs };
}
