/** The sections that every packet has: the person's own words, the Goal's lessons, and the checks. */

import type { Draft } from '../../draft.ts';
import { isForge } from '../../forge.ts';
import type { Agent, Gate, Goal, GoalState } from '../../model.ts';
import { byAge } from '../../model.ts';
import { inheritedLessons } from '../../steering/lessons.ts';
import { clip, oneLine } from '../../text.ts';
import type { Section } from './layout.ts';
import type { Place } from './place.ts';
import { whereToRead } from './place.ts';
import { laterWordsSection } from './steering.ts';
import { indented, noteLine, quotedWish } from './words.ts';

const LONGEST_REQUEST = 800;

/** The text of the file that stands beside the packet, if the request needs one. */
export function requestFileText({ objective, quoted }: Goal): string | undefined {
  if (new TextEncoder().encode(objective).length <= LONGEST_REQUEST) return undefined;
  return `The request ${quoted ? quotedWish(objective) : `\n\n${objective}`}\n`;
}

export function requestSection({ goal }: GoalState, place: Place): Section {
  const { requestFile } = place;
  const text = requestFile ? clip(goal.objective, 300) : goal.objective;
  return {
    title: goal.issue ? `Objective, from issue #${goal.issue}` : 'Objective',
    items: [
      ...(requestFile ? [`Read all of it in ${requestFile}. It begins:`] : []),
      goal.quoted ? quotedWish(text) : indented(text),
    ],
    more: whereToRead(place, 'goal'),
  };
}

/** The items are numbered, since an audit names them by number. */
export const acceptanceSection = ({ goal }: GoalState, place: Place): Section => ({
  title: 'Acceptance of the whole Goal',
  items: goal.acceptance.map(
    ({ text, check }, index) => `${index + 1}. ${indented(text)}${check ? ` (check: ${check})` : ''}`,
  ),
  more: whereToRead(place, 'goal'),
});

export function goalSections(g: GoalState, agent: Agent, place: Place): Section[] {
  const { role, acceptance, replan_when } = agent.vision ?? {};
  const vision = Object.entries({ role, acceptance, 'replan when': replan_when }).flatMap(([name, text]) =>
    text ? `- ${name}: ${indented(text)}` : [],
  );
  const stop = g.goal.stop_condition;
  return [
    requestSection(g, place),
    laterWordsSection(g, place),
    acceptanceSection(g, place),
    { title: 'Stop when', items: stop ? [indented(stop)] : [], more: whereToRead(place, 'goal') },
    { title: 'Your Vision', items: vision, more: whereToRead(place, 'agent') },
  ];
}

export const lessonsSection = ({ goal }: GoalState, place: Place): Section => ({
  title: 'Lessons for the whole Goal',
  items: (goal.notes ?? []).map(noteLine).reverse(),
  more: whereToRead(place, 'notes'),
});

export const inheritedLessonsSection = (tx: Draft): Section => ({
  title: 'Lessons from earlier Goals',
  items: inheritedLessons(tx).map(noteLine).reverse(),
  more: 'loopx goal notes --goal-id ID',
});

function answerLine({ id, question, answer, replaced }: Gate): string {
  const words = isForge(answer?.via) ? quotedWish : indented;
  const note = answer?.note && `. Note: ${words(answer.note)}`;
  const instead = answer?.instead && `\n  They want this instead: ${words(answer.instead)}`;
  const asked = `Gate "${id}"${replaced ? ', corrected' : ''}: ${oneLine(question, 140)}`;
  return `- ${asked}\n  ${oneLine(answer?.by ?? '', 40)} answered "${answer?.choice}"${note ?? ''}${instead ?? ''}`;
}

/** Only the answer that stands is shown, and none that it replaced. */
export const answersSection = (g: GoalState, place: Place, bears: (gate: Gate) => boolean = () => true): Section => ({
  title: 'What a person decided, newest first',
  items: [...g.gates.values()]
    .filter((gate) => gate.answer && bears(gate))
    .sort((a, b) => Date.parse(b.answer?.at ?? '') - Date.parse(a.answer?.at ?? '') || byAge(b, a))
    .map(answerLine),
  more: whereToRead(place, 'gates'),
  weight: 'urgent',
});

export function checksSection(title: string, names: string[], place: Place): Section {
  const line = (name: string) => {
    const check = Object.hasOwn(place.checks ?? {}, name) ? place.checks?.[name] : undefined;
    return `- ${name}${check ? `: ${indented(check.run.trim())}` : ''}`;
  };
  return { title, items: names.map(line), more: '.loopx/config.yaml' };
}
