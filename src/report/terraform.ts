import type { Outcome } from '../rollout/model/outcome.js';
import {
  changedPaths,
  type Intent,
  type ReviewedChange,
  type Verdict,
} from '../rollout/model/plan.js';
import { count } from '../rollout/model/text.js';
import type { Block, Cell, Markdown } from './markdown.js';

const ATTRIBUTES_A_CHANGE = 5;

export function terraformSection(outcome: Outcome, page: Markdown, diff: Block[]): Block[] {
  return [...apiEdits(outcome, page), ...plannedChanges(outcome, page), ...diff];
}

function apiEdits({ plan }: Outcome, page: Markdown): Block[] {
  const edits = plan?.review.apiEdits ?? [];
  const title = `Ignored by Terraform, and made by the action: ${count(edits.length, 'edit')}`;
  const table = page.table(['Address', 'Argument', 'Now', 'Configured'], edits, (edit) =>
    [edit.address, edit.attribute, edit.live, edit.configured].map((text) => page.name(text)),
  );
  return page.section(3, title, table);
}

/** The run's first plan. Only the names of attributes are shown, never their values. */
function plannedChanges({ plan }: Outcome, page: Markdown): Block[] {
  if (!plan || plan.review.changes.length === 0) return [];
  const { changes } = plan.review;
  const cells = (change: ReviewedChange): Cell[] => {
    const paths = change.type === 'output' ? [] : changedPaths(change);
    const names = page.names(paths, ATTRIBUTES_A_CHANGE);
    return [page.name(change.address), [`${change.action} `, ...names]];
  };
  // What matters most comes first, in case the table is cut short.
  const weightOf = ({ traits, action }: ReviewedChange) =>
    2 * Number(traits !== undefined) + Number(action === 'delete' || action === 'replace');
  const real = changes.filter(({ noise }) => !noise).sort((a, b) => weightOf(b) - weightOf(a));
  const noise = changes.filter((change) => change.noise);
  return [
    page.heading(3, `Terraform: ${count(real.length, 'change')}`),
    ...page.table(['Address', 'Change', 'Handling'], real, (change) => [
      ...cells(change),
      plan.verdict ? handlingOf(change.address, plan.verdict) : 'not applied',
    ]),
    ...page.folded(
      `${count(noise.length, 'ignored change')}, applied only together with others`,
      page.table(['Address', 'Change'], noise, cells),
    ),
  ];
}

function handlingOf(address: string, { held, foreign, postponed, deferred, perpetual }: Verdict) {
  const includesIt = (intent: Intent) => intent.addresses.includes(address);
  const isIt = (change: ReviewedChange) => change.address === address;
  if (held.some(includesIt)) return "held while the action works through the cloud's API";
  if (postponed.some(includesIt)) return 'postponed until the window opens or the pause is lifted';
  if (foreign.some(includesIt)) return 'not applied, as clusters leaves this cluster out';
  if (perpetual.some(isIt)) return 'a perpetual diff, not applied again';
  return deferred.some(isIt) ? 'deferred, as it waits for an upgrade' : 'applied by Terraform';
}
