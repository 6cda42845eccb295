/** What an auditor tries, and what it reports. `close.ts` draws the consequences. */

import { acceptanceChecks } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { invalid } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import { gatesAbout } from '../gate/ask.ts';
import { isRejected } from '../gate/rejection.ts';
import { derivedId } from '../ids.ts';
import type { AcceptanceItem, Code, Finding, GateOrigin, GoalState, TurnResult } from '../model.ts';
import { unique } from '../model.ts';
import { clip, oneLine, required } from '../text.ts';
import { reached } from '../time.ts';

/** Findings as an agent gives them. An item is named by its number in the acceptance, or by its text. */
export interface TypedFindings {
  findings?: TurnResult['findings'];
  /** Each reads "NUMBER: what was done and seen". */
  met?: string[];
  unmet?: string[];
}

/** What the closing Gate is about. An approval holds for this acceptance and this work. */
export const confirmationOf = ({ goal, progress }: GoalState): GateOrigin => ({
  kind: 'acceptance',
  key: derivedId('a', JSON.stringify([goal.objective, goal.acceptance, progress.recent])),
});

export function isConfirmed(g: GoalState): boolean {
  const last = gatesAbout(g, confirmationOf(g)).at(-1);
  return !!last?.answer && !isRejected(last);
}

const plainItems = (g: GoalState) => g.goal.acceptance.filter(({ check }) => !check);

/** The acceptance items that only an agent can try: no check covers them, and no person has confirmed them yet. */
export const itemsToTry = (g: GoalState): AcceptanceItem[] => (isConfirmed(g) ? [] : plainItems(g));

/** The checks that an auditor's turn runs. Before a person is asked, those of every Todo must still pass too. */
export const auditChecks = (g: GoalState) =>
  unique([...acceptanceChecks(g), ...(itemsToTry(g).length ? g.goal.checks : [])]);

export const findingFor = (g: Pick<GoalState, 'goal'>, { text }: AcceptanceItem) =>
  g.goal.audit?.findings.find(({ item }) => item === text);

/** The plain items that the last audit did not find met, tried or not. */
export const unmetItems = (g: GoalState) => plainItems(g).filter((item) => findingFor(g, item)?.met !== true);

function numbered(text: string, met?: boolean) {
  const [, item, saw = text] = /^\s*#?(\d+)\s*[:.)=]\s+(.*)$/s.exec(text) ?? /^\s*(\d+)[:=](.*)$/s.exec(text) ?? [];
  return { item, met, saw };
}

/** The findings of a call or a result file, in one form. */
export const findingsIn = ({ findings = [], met = [], unmet = [] }: TypedFindings) => [
  ...findings.map((each) => (typeof each === 'string' ? numbered(each) : each)),
  ...met.map((text) => numbered(text, true)),
  ...unmet.map((text) => numbered(text, false)),
];

/** Ties each finding to its acceptance item. Several on one item are joined, and then one that is unmet decides. */
export function matchFindings(g: GoalState, typed: TypedFindings): Finding[] {
  const { acceptance, objective } = g.goal;
  const items = acceptance.length ? acceptance : [{ text: objective }];
  const plain = acceptance.length ? plainItems(g) : items;
  const spelling = (text: string) => oneLine(text).toLowerCase();
  const found = new Map<string, Finding>();
  for (const { item, met, saw } of findingsIn(typed)) {
    const name = spelling(String(item ?? ''));
    const only = !name && plain.length === 1 ? plain[0] : undefined;
    const text = (only ?? items.find((each) => spelling(each.text) === name) ?? items[Number(name) - 1])?.text;
    if (!text) {
      throw invalid(
        'findings_invalid',
        `The finding "${oneLine(saw, 60)}" names no acceptance item. Give the item's number, from 1 to ${items.length}.`,
        'loopx goal close --met "1: WHAT YOU DID AND SAW" --unmet "2: WHAT YOU DID AND SAW"',
      );
    }
    const earlier = found.get(text);
    found.set(text, {
      item: text,
      met: earlier?.met === false ? false : (met ?? earlier?.met),
      saw: clip([earlier?.saw, required(saw, 'What the audit did and saw')].filter(Boolean).join('\n'), 2000),
    });
  }
  return items.flatMap(({ text }) => found.get(text) ?? []);
}

export const verdictInWords = (finding: Finding | undefined) =>
  !finding ? 'Not tried' : finding.met === undefined ? 'No verdict' : finding.met ? 'Met' : 'Not met';

/** Findings are a model's word, so they are observations. */
export function recordFindings(tx: Draft, g: GoalState, findings: Finding[], { commit, tree }: Code) {
  for (const finding of findings) {
    const summary = `Audit of "${oneLine(finding.item, 200)}". ${verdictInWords(finding)}: ${finding.saw}`;
    const kind = finding.met === false ? 'unmet_finding' : undefined;
    recordEvidence(tx, g, { tier: 'observation', kind, summary, commit, tree });
  }
  if (findings.length) g.goal.audit = { by: tx.actor.id, at: tx.now, commit, findings };
  else if (!isConfirmed(g)) g.goal.audit = undefined;
}

/** The unmet findings that have been recorded since a replan was called, in full. */
export function unmetSinceReplan(tx: Draft, g: GoalState): string[] {
  const since = g.progress.replan?.since;
  const recorded = since
    ? tx.allEvidence(g).filter(({ kind, at }) => kind === 'unmet_finding' && reached(since, at))
    : [];
  return recorded.map(({ summary }) => summary);
}
