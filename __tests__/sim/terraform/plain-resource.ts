import { Failure } from './invocation.js';

async function work({ call, timing, options }) {
  const interruptible = !options.ignoresInterrupt;
  await call.sleep(options.applyTime ?? timing.change, { interruptible });
  if (interruptible && call.interrupted) throw new Failure('context has been cancelled');
  if (options.fails)
    throw new Failure(options.fails === true ? 'The request failed' : options.fails);
}

/**
 * A resource that exists only in the state. Other kinds have the same members; each operation
 * returns the attributes to store.
 */
export const plainResource = {
  sensitive: [],
  forceNew: [],
  computed: ['id'],
  defaults: {},
  /** Returns nothing if the object is gone. */
  read: (attributes) => attributes,
  suppresses: () => false,
  async create(context) {
    await work(context);
    return { id: `id-${context.call.now()}`, ...context.after };
  },
  async update(context) {
    await work(context);
    return context.after;
  },
  delete: work,
};
