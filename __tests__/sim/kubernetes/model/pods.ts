import { HOUR } from '../../clock.js';
import { millicores } from './scheduler.js';

/** The kubelet's back-off, in seconds. */
const BACK_OFF = { first: 10, longest: 300 };
const EARLIER_RESTARTS = 5;

const holds = (condition, node) =>
  Boolean(typeof condition === 'function' ? condition(node) : condition);

/** Whether a drain has to move it. */
export const isMovable = ({ workload }) => workload.kind !== 'DaemonSet' && !workload.mirror;

/** The life of each pod, from its creation to its removal. `onChange` hears of every step. */
export class Pods {
  #collection;
  #agenda;
  #scheduler;
  #second;
  #onChange;
  #serial = 0;

  constructor({ collection, agenda, scheduler, second, onChange }) {
    this.#collection = collection;
    this.#agenda = agenda;
    this.#scheduler = scheduler;
    this.#second = second;
    this.#onChange = onChange;
  }

  create(workload, revision, { name, node, pinnedTo, volume } = {}) {
    const { kind, namespace } = workload;
    const prefix = kind === 'Deployment' ? `${workload.name}-${revision.hash}` : workload.name;
    const hasRunAllAlong = workload.lowestReady === undefined && !workload.fresh;
    const pod = this.#collection.add({
      name: name ?? `${prefix}-${(++this.#serial).toString(36).padStart(5, '0')}`,
      ...{ namespace, workload, revision, pinnedTo, volume, hasRunAllAlong },
      cpu: millicores(revision.spec.cpu),
      createdAt: this.#agenda.now - (hasRunAllAlong ? HOUR : 0),
      restarts: hasRunAllAlong && revision.spec.crashLooping === true ? EARLIER_RESTARTS : 0,
      ready: false,
      run: 0,
    });
    workload.pods.add(pod);
    revision.pods.add(pod);
    const chosen = node ?? this.#scheduler.choose(pod);
    if (chosen) this.place(pod, chosen);
    else this.#changed(pod);
    pod.hasRunAllAlong = false;
    return pod;
  }

  place(pod, node) {
    pod.node = node;
    node.residents.add(pod);
    this.#scheduler.occupy(pod);
    if (node.ready) this.#start(pod);
    else this.#loseKubelet(pod);
  }

  /** A graceful deletion. */
  delete(pod) {
    if (pod.gone || pod.deletedAt !== undefined) return;
    if (!pod.node || pod.finished) return this.remove(pod);
    const { stopTime, gracePeriod } = pod.workload;
    pod.deletedAt = this.#agenda.now;
    pod.revision.pods.delete(pod);
    pod.run++;
    this.#changed(pod);
    this.#agenda.after(Math.min(stopTime, gracePeriod), () => {
      // Without a kubelet to confirm its end, a pod stays Terminating.
      pod.hasStopped = true;
      if (pod.node.ready) this.remove(pod);
    });
  }

  remove(pod) {
    if (pod.gone) return;
    const { workload, revision, node } = pod;
    pod.run++;
    workload.pods.delete(pod);
    revision.pods.delete(pod);
    node?.residents.delete(pod);
    if (node) this.#scheduler.release(pod);
    else this.#scheduler.forget(pod);
    this.#collection.remove(pod);
    this.#changed(pod);
  }

  /** Call it when the pod's node has become ready, or has ceased to be. */
  followNode(pod) {
    if (!pod.node.ready) this.#loseKubelet(pod);
    else if (pod.hasStopped) this.remove(pod);
    else if (pod.deletedAt === undefined) this.#start(pod);
  }

  /** Restarts a pod for which `failsOn` or `crashLooping` now gives another answer. */
  reconsider(pod) {
    const { node, revision, isFailing, isLooping } = pod;
    if (!node?.ready || pod.finished || pod.deletedAt !== undefined) return;
    const { failsOn, crashLooping } = revision.spec;
    if (holds(failsOn, node) !== isFailing || holds(crashLooping, node) !== isLooping) {
      this.#start(pod);
    }
  }

  /** Kubernetes would wait five minutes before it deletes the pod. */
  #loseKubelet(pod) {
    pod.run++;
    pod.hasStarted = false;
    this.#changed(pod);
    if (isMovable(pod)) this.delete(pod);
  }

  #start(pod) {
    const { node, hasRunAllAlong } = pod;
    const { failsOn, crashLooping, crashesAfter = 0, runTime, startTime } = pod.revision.spec;
    pod.run++;
    pod.startedAt = hasRunAllAlong ? pod.createdAt : this.#agenda.now;
    pod.isFailing = holds(failsOn, node);
    pod.isLooping = holds(crashLooping, node);
    pod.hasStarted = pod.isBackingOff = false;
    this.#changed(pod);
    if (!pod.isFailing && (!pod.isLooping || crashesAfter > startTime)) {
      this.#later(pod, hasRunAllAlong ? 0 : startTime, () => (pod.hasStarted = true));
    }
    if (pod.isLooping) this.#later(pod, crashesAfter, () => this.#crash(pod));
    else if (runTime !== undefined) this.#later(pod, runTime, () => this.#finish(pod));
  }

  #crash(pod) {
    pod.hasStarted = false;
    pod.isBackingOff = true;
    const seconds = Math.min(BACK_OFF.first * 2 ** pod.restarts, BACK_OFF.longest);
    this.#later(pod, seconds * this.#second, () => {
      pod.restarts++;
      this.#start(pod);
    });
  }

  #finish(pod) {
    pod.run++;
    pod.finished = true;
    pod.finishedAt = this.#agenda.now;
    pod.hasStarted = false;
    pod.workload.succeeded++;
    pod.revision.pods.delete(pod);
    this.#scheduler.release(pod);
  }

  /** Dropped if the pod's container has ended or restarted meanwhile. */
  #later(pod, ms, change) {
    const { run } = pod;
    const play = () => {
      if (pod.run !== run) return;
      change();
      this.#changed(pod);
    };
    if (ms === 0) play();
    else if (ms < Infinity) this.#agenda.after(ms, play);
  }

  #changed(pod) {
    const { workload } = pod;
    const ready = Boolean(pod.hasStarted) && pod.deletedAt === undefined && !pod.gone;
    workload.ready += Number(ready) - Number(pod.ready);
    pod.ready = ready;
    if (workload.ready < workload.lowestReady) workload.lowestReady = workload.ready;
    if (!pod.gone) this.#collection.touch(pod);
    this.#onChange(pod);
  }
}
