/** What a reviewing agent is told, and what its answer means for the author. */

import { checksOf } from '../../checks.ts';
import type { Draft } from '../../draft.ts';
import type { GoalState, Todo, TurnResult } from '../../model.ts';
import { clip, listed, shellWord } from '../../text.ts';
import type { Failure } from '../../todo/done.ts';
import { nearDependencies } from './code.ts';
import { acceptanceSection, answersSection, checksSection, lessonsSection, requestSection } from './goal.ts';
import { layOut } from './layout.ts';
import type { Place } from './place.ts';
import { laterWordsSection } from './steering.ts';
import { bearsOn, todoSection } from './todo.ts';
import { quoted } from './words.ts';

export interface ReviewPlace extends Pick<Place, 'checks' | 'requestFile'> {
  diffFile: string;
  resultFile: string;
  /** What the author says that it did. */
  summary?: string;
  /** The files that the work changed. */
  files?: string[];
}

export function reviewPacket(tx: Draft, g: GoalState, todo: Todo, place: ReviewPlace): string {
  const { diffFile, resultFile, summary, files = [] } = place;
  const earlier = todo.review?.verdict === 'request_changes' && todo.review.findings;
  const work = [`The diff is in ${diffFile}, and this work tree has it applied.`];
  if (files.length) work.push(`It changes ${listed(files.map(shellWord), 12)}.`);
  const more = `loopx todo show ${todo.id}`;
  const sections = [
    requestSection(g, place),
    laterWordsSection(g, place),
    acceptanceSection(g, place),
    todoSection(todo, place, 'You review Todo'),
    answersSection(g, place, bearsOn(tx, g, [todo, ...nearDependencies(tx, g, todo)])),
    { title: 'The work', items: work, more: diffFile, exact: true },
    { title: 'Its author says', items: summary ? [quoted(summary)] : [], more },
    { title: 'The last review asked for', items: earlier ? [quoted(earlier)] : [], more },
    checksSection('Checks, which loopx runs itself', checksOf(g, todo), place),
    lessonsSection(g, place),
  ];
  const head = `You review another agent's work in Goal "${g.goal.id}". Change no file: any change is thrown away.`;
  const tail = `Read the diff. Does it do what this Todo and the person asked, without weakening a test or adding what nobody asked for? Object only to what must change, and not to taste or to the work of other Todos.
Write this to ${resultFile} as YAML, and stop. No verdict is no approval.
verdict: approve  # or request_changes
findings: ["FILE:LINE: WHAT IS WRONG, AND WHAT WOULD MEND IT"]  # only with request_changes`;
  return layOut(head, sections, tail);
}

/** A reviewer's findings, one to a line. */
export const reviewFindings = ({ findings = [] }: TurnResult) =>
  clip(findings.map((each) => `- ${typeof each === 'string' ? each : each.saw}`).join('\n'), 8000) || undefined;

/** Why the work goes back to its author. Nothing, for an approval only. */
export function reviewFailure(result: TurnResult | undefined): Failure | undefined {
  if (result?.verdict === 'approve') return undefined;
  if (!result?.verdict) return { code: 'review_missing', message: 'The reviewer gave no verdict.' };
  const findings = reviewFindings(result) ?? result.summary ?? 'It gave no reason.';
  return { code: 'review_rejected', message: `A reviewing agent asked for changes.\n${findings}` };
}
