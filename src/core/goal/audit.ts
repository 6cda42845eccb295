/** What an auditor tries, and what it reports. `close.ts` draws the consequences. */

import { acceptanceChecks } from '../checks.ts';
import type { Draft } from '../draft.ts';
import { invalid } from '../errors.ts';
import { recordEvidence } from '../evidence.ts';
import { gatesAbout } from '../gate/ask.ts';
import { isRejected } from '../gate/rejection.ts';
import { derivedId } from '../ids.ts';
import type { Code, Finding, GateOrigin, GoalState, TurnResult } from '../model.ts';
import { unique } from '../model.ts';
import { clip, oneLine, required } from '../text.ts';
import { reached } from '../time.ts';

/** Findings as an agent gives them. An item is named as `request`, by its number in the acceptance, or by its text. */
export interface TypedFindings {
  findings?: TurnResult['findings'];
  /** Each reads "ITEM: what was done and seen". */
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

/** One thing that the audit answers for: the request itself, or an acceptance item. */
export interface AuditItem {
  /** What a finding calls it: `request`, or its number in the acceptance. */
  name: string;
  text: string;
  /** The check that a person tied it to. One that an agent chose may have nothing to do with it. */
  trustedCheck?: string;
}

export function auditItems({ goal }: Pick<GoalState, 'goal'>): AuditItem[] {
  const acceptance = goal.acceptance.map(({ text, check }, index) => ({
    name: String(index + 1),
    text,
    trustedCheck: goal.acceptance_by_agent ? undefined : check,
  }));
  return [{ name: 'request', text: goal.objective }, ...acceptance];
}

/** What an agent must try, unless a person has confirmed the work already. */
export const itemsToTry = (g: GoalState): AuditItem[] =>
  isConfirmed(g) ? [] : auditItems(g).filter(({ trustedCheck }) => !trustedCheck);

/** The checks that an auditor's turn runs. Before a person is asked, those of every Todo must still pass too. */
export const auditChecks = (g: GoalState) =>
  unique([...acceptanceChecks(g), ...(itemsToTry(g).length ? g.goal.checks : [])]);

export const findingFor = (g: Pick<GoalState, 'goal'>, { text }: Pick<AuditItem, 'text'>) =>
  g.goal.audit?.findings.find(({ item }) => item === text);

function numbered(text: string, met?: boolean) {
  const [, item, saw = text] =
    /^\s*#?(\d+|request)\s*[:.)=]\s+(.*)$/is.exec(text) ?? /^\s*(\d+|request)[:=](.*)$/is.exec(text) ?? [];
  return { item, met, saw };
}

/** The findings of a call or a result file, in one form. */
export const findingsIn = ({ findings = [], met = [], unmet = [] }: TypedFindings) => [
  ...findings.map((each) => (typeof each === 'string' ? numbered(each) : each)),
  ...met.map((text) => numbered(text, true)),
  ...unmet.map((text) => numbered(text, false)),
];

const spelling = (text: string) => oneLine(text).toLowerCase();

/** The item that a finding names. With no acceptance, 1 is the request. A finding may name none if only one can be meant. */
function itemNamed(g: GoalState, typed: string | number | undefined): AuditItem | undefined {
  const items = auditItems(g);
  const [request, ...acceptance] = items;
  const name = spelling(String(typed ?? ''));
  if (/^(the )?(request|objective)$/.test(name) || (name === '1' && acceptance.length === 0)) return request;
  if (name) return items.find(({ text }) => spelling(text) === name) ?? acceptance[Number(name) - 1];
  const [only, another] = acceptance.filter(({ trustedCheck }) => !trustedCheck);
  return another ? undefined : (only ?? request);
}

/** Ties each finding to its item. Several on one item are joined, and then one that is unmet decides. */
export function matchFindings(g: GoalState, typed: TypedFindings): Finding[] {
  const found = new Map<string, Finding>();
  for (const { item, met, saw } of findingsIn(typed)) {
    const text = itemNamed(g, item)?.text;
    if (!text) {
      const { length } = g.goal.acceptance;
      throw invalid(
        'findings_invalid',
        `The finding "${oneLine(saw, 60)}" names no item. Give the word request${length ? `, or a number from 1 to ${length}` : ''}.`,
        'loopx goal close --met "request: WHAT YOU DID AND SAW" --unmet "1: WHAT YOU DID AND SAW"',
      );
    }
    const earlier = found.get(text);
    found.set(text, {
      item: text,
      met: earlier?.met === false ? false : (met ?? earlier?.met),
      saw: clip([earlier?.saw, required(saw, 'What the audit did and saw')].filter(Boolean).join('\n'), 2000),
    });
  }
  return unique(auditItems(g).flatMap(({ text }) => found.get(text) ?? []));
}

export const verdictInWords = (finding: Finding | undefined) =>
  !finding ? 'Not tried' : finding.met === undefined ? 'No verdict' : finding.met ? 'Met' : 'Not met';

const summaryOf = (finding: Finding) =>
  `Audit of "${oneLine(finding.item, 200)}". ${verdictInWords(finding)}: ${finding.saw}`;

/** Findings are a model's word, so they are observations. */
export function recordFindings(tx: Draft, g: GoalState, findings: Finding[], { commit, tree }: Code) {
  for (const finding of findings) {
    const summary = summaryOf(finding);
    const kind = finding.met === false ? 'unmet_finding' : undefined;
    recordEvidence(tx, g, { tier: 'observation', kind, summary, commit, tree });
  }
  if (findings.length) g.goal.audit = { by: tx.actor.id, at: tx.now, commit, findings };
  else if (!isConfirmed(g)) g.goal.audit = undefined;
}

const LONGEST_FAULT = 400;

/** An unmet finding as the reason for a replan has it. */
export const faultInWords = ({ item, saw }: Finding) =>
  `"${oneLine(item, 100)}" is not met (${oneLine(saw, LONGEST_FAULT)})`;

/** The unmet findings that have been recorded since a replan was called, except those that its reason holds whole. */
export function unmetBeyond(tx: Draft, g: GoalState, reason: string): string[] {
  const since = g.progress.replan?.since;
  const recorded = since
    ? tx.allEvidence(g).filter(({ kind, at }) => kind === 'unmet_finding' && reached(since, at))
    : [];
  const told = (g.goal.audit?.findings ?? [])
    .filter((finding) => finding.saw.length <= LONGEST_FAULT && reason.includes(faultInWords(finding)))
    .map((finding) => oneLine(summaryOf(finding), 1000));
  return recorded.map(({ summary }) => summary).filter((summary) => !told.includes(oneLine(summary, 1000)));
}
