import type { AddOnStep } from '../../rollout/model/cluster.js';
import type { Change, Plan, Resource } from '../../rollout/model/plan.js';
import type { ReadConfigured } from '../../rollout/model/platform.js';
import { listOf } from '../../rollout/model/text.js';
import {
  compareVersions,
  formatVersion,
  minorsAhead,
  nextMinor,
  type Version,
} from '../../rollout/model/version.js';
import { edits, isGoing, textOf } from '../common/values.js';
import {
  chooseTarget,
  offerOf,
  pathTo,
  readOffers,
  supports,
  type Offer,
} from './add-on-versions.js';
import type { EksApi } from './api.js';
import { ADD_ON_TYPE, clusterIdOf, isCreatedIn } from './resources.js';

const VERSION = 'addon_version';
const FAILED = 'UPDATE_FAILED';
const SETTINGS = ['configuration_values', 'service_account_role_arn', 'pod_identity_association'];

/** An add-on in the state. */
interface Managed extends Resource {
  readonly change?: Change;
  readonly offers: readonly Offer[];
  readonly status?: string;
}

/** From the control plane's version to its goal. They are equal while only groups are behind. */
interface Climb {
  readonly live: Version;
  readonly goal: Version;
  /** The plan is part of an upgrade. In any other, Terraform alone gives add-ons their versions. */
  readonly isUpgrade: boolean;
}

/**
 * The steps that keep the add-ons supported on the way. Only an add-on whose version the plan
 * changes, or the configuration leaves open, is moved. Its own change is `held` meanwhile.
 */
export async function planAddOns(eks: EksApi, plan: Plan, read: ReadConfigured, climb: Climb) {
  const addOns: Managed[] = [];
  const unread: string[] = [];
  for (const resource of plan.resources) {
    if (resource.type !== ADD_ON_TYPE || clusterIdOf(resource.values) !== eks.ref.id) continue;
    const name = nameOf(resource);
    const offers = climb.isUpgrade ? await readOffers(eks, name, 'optional') : [];
    if (!offers) unread.push(name);
    const change = plan.changes.find(({ address }) => address === resource.address);
    const status = (await eks.addOn(name, 'optional'))?.status;
    addOns.push({ ...resource, change, status, offers: offers ?? [] });
  }

  const wanted = addOns.map((addOn) => ({ ...addOn, moves: movesOf(addOn, climb) }));
  const inDoubt = wanted.filter((one) => !isMovedByPlan(one) && one.moves.length > 0);
  const configured =
    inDoubt.length > 0
      ? await read(
          inDoubt.map(({ address }) => address),
          { refresh: true },
        )
      : [];
  const isOpen = ({ address }: Managed) =>
    configured.some((one) => one.address === address && !one.values[VERSION]);
  const stepped = wanted.map((addOn) => {
    const moves = isMovedByPlan(addOn) || isOpen(addOn) ? addOn.moves : [];
    return { ...addOn, steps: [...repeatOf(addOn, climb), ...moves] };
  });
  const byTerraform = addOns.filter(isMovedByPlan).map((addOn) => {
    return { name: nameOf(addOn), master: climb.goal, version: [], shown: '', request: '' };
  });
  const created = climb.isUpgrade ? await readCreated(eks, plan) : [];
  const warnings = [
    unread.length > 0 &&
      `The action cannot tell which versions of ${listOf(unread)} each minor supports, and leaves them to Terraform. Allow eks:DescribeAddonVersions.`,
    ...addOns.map((addOn) => warnOfHeldRemedy(addOn, climb)),
  ];
  return {
    steps: [...stepped.flatMap(({ steps }) => steps), ...byTerraform],
    updating: addOns
      .filter(({ status, change }) => status === 'UPDATING' && !(change && isGoing(change)))
      .map(nameOf),
    held: stepped.flatMap(({ address, change, steps }) => (change && steps[0] ? address : [])),
    refusal: [
      ...[...addOns, ...created].map((addOn) => refuseVersion(addOn, climb.goal)),
      ...stepped.map((addOn) => refuseGap(addOn, addOn.steps, climb)),
    ].find(Boolean),
    warning: warnings.filter(Boolean).join(' ') || undefined,
  };
}

async function readCreated(eks: EksApi, { changes }: Plan): Promise<Managed[]> {
  const created: Managed[] = [];
  for (const change of changes) {
    const { address, type, after: values } = change;
    if (type !== ADD_ON_TYPE || !isCreatedIn(eks.ref, change)) continue;
    const offers = (await readOffers(eks, textOf(values, 'addon_name'), 'optional')) ?? [];
    created.push({ address, type, values, change, offers });
  }
  return created;
}

function nameOf({ values }: Resource): string {
  return textOf(values, 'addon_name');
}

function isMovedByPlan({ change }: Managed): boolean {
  return change !== undefined && (isGoing(change) || edits(change, VERSION));
}

/** The planned version may need the settings that come with it, and only Terraform sends those. */
function editedSettings({ change }: Managed): string[] {
  const known = change?.attributes.filter(({ unknown }) => !unknown) ?? [];
  return SETTINGS.filter((name) => known.some(({ path }) => path.split('.')[0] === name));
}

function plannedOffer({ change, offers }: Managed): Offer | undefined {
  const shown =
    change?.action !== 'delete' &&
    change &&
    (change.action === 'create' || edits(change, VERSION)) &&
    textOf(change.after, VERSION);
  return shown ? offerOf(shown, offers) : undefined;
}

function stepTo({ version, shown }: Offer, master: Version, addOn: Managed): AddOnStep {
  const { change, values } = addOn;
  const request = textOf(change?.after ?? values, 'resolve_conflicts_on_update') || 'PRESERVE';
  return { name: nameOf(addOn), master, version, shown, request };
}

/**
 * A failed update may show its version, so that no plan has it. It is sent again, unless Terraform
 * can first apply a change, which may be the remedy.
 */
function repeatOf(addOn: Managed, { live, goal }: Climb): AddOnStep[] {
  const { values, change, offers, status } = addOn;
  const current = offerOf(textOf(values, VERSION), offers);
  const awaitsChange = change && (isGoing(change) || minorsAhead(goal, live) === 0);
  const isPossible = offers.length === 0 || supports(current, live);
  return status === FAILED && isPossible && !awaitsChange ? [stepTo(current, live, addOn)] : [];
}

function movesOf(addOn: Managed, { live, goal }: Climb): AddOnStep[] {
  const { values, change, offers } = addOn;
  if (offers.length === 0 || (change && isGoing(change))) return [];
  const planned = plannedOffer(addOn);
  const hasOtherEdits = editedSettings(addOn).length > 0;
  const isAllowed = ({ version }: Offer) =>
    !planned || compareVersions(version, planned.version) < (hasOtherEdits ? 0 : 1);
  const steps: AddOnStep[] = [];
  let current = offerOf(textOf(values, VERSION), offers);

  for (let master = live; minorsAhead(goal, master) >= 0; master = nextMinor(master)) {
    const next = minorsAhead(goal, master) > 0 ? nextMinor(master) : undefined;
    // The plan that follows the last minor knows the version that this one does not.
    if (!next && isMovedByPlan(addOn) && !planned) break;
    const from = current;
    const usable = offers.filter(
      (one) =>
        supports(one, master) && compareVersions(one.version, from.version) > 0 && isAllowed(one),
    );
    const path = pathTo(chooseTarget(from, usable, master, next), from, usable);
    // Terraform's own update must not skip a minor of the add-on either.
    if (!next && planned) path.push(...pathTo(planned, path.at(-1) ?? from, usable).slice(0, -1));
    const isOverdue = !supports(from, master);
    steps.push(...path.map((offer) => ({ ...stepTo(offer, master, addOn), isOverdue })));
    current = path.at(-1) ?? from;
  }
  return steps;
}

/** The apply would fail on it, after the control plane has moved for good. */
function refuseVersion(addOn: Managed, goal: Version): string | undefined {
  const planned = plannedOffer(addOn);
  if (!planned || addOn.offers.length === 0 || supports(planned, goal)) return undefined;
  const fitting = addOn.offers.filter((offer) => supports(offer, goal)).map(({ shown }) => shown);
  const remedy =
    fitting.length > 0
      ? `Choose one of ${listOf(fitting.toReversed(), 5)}.`
      : 'No version of the add-on supports that minor yet.';
  return `${addOn.address} asks for ${planned.shown}, which does not support Kubernetes ${formatVersion(goal)}. Nothing was changed. ${remedy}`;
}

/** Terraform sends the planned version with its settings, and only once the control plane is at its goal. */
function refuseGap(addOn: Managed, steps: readonly AddOnStep[], { live, goal }: Climb) {
  const { address, values, offers } = addOn;
  const [planned, settings] = [plannedOffer(addOn), editedSettings(addOn)];
  if (!planned || settings.length === 0 || offers.length === 0) return undefined;
  for (let minor = nextMinor(live); minorsAhead(goal, minor) > 0; minor = nextMinor(minor)) {
    const last = steps.findLast(({ master }) => minorsAhead(master, minor) <= 0);
    const shown = last?.shown ?? textOf(values, VERSION);
    if (supports(offerOf(shown, offers), minor)) continue;
    return `${address} would stay on ${shown} while the cluster runs ${formatVersion(minor)}, which that does not support, as ${planned.shown} has to come with the edit to its ${listOf(settings)}. Nothing was changed. Make that edit in a merge of its own, or raise the version by one minor at a time.`;
  }
  return undefined;
}

function warnOfHeldRemedy(addOn: Managed, { live, goal }: Climb): string | undefined {
  const settings = editedSettings(addOn);
  if (addOn.status !== FAILED || settings.length === 0 || minorsAhead(goal, live) === 0)
    return undefined;
  return `The last update of ${addOn.address} failed, and the edit to its ${listOf(settings)} waits for the control plane. If that edit is the remedy, merge it with the cluster's version set to ${formatVersion(live)} first.`;
}
