/** The packet of the final audit. */

import type { Draft } from '../../draft.ts';
import { auditChecks, itemsToTry } from '../../goal/audit.ts';
import type { GoalState, Turn } from '../../model.ts';
import { checkoutSteps, foundationOf, lostWork } from './code.ts';
import { answersSection, checksSection, lessonsSection } from './goal.ts';
import type { Section } from './layout.ts';
import type { Place } from './place.ts';
import { whereToRead } from './place.ts';
import { personsNotes } from './said.ts';
import { indented } from './words.ts';

/** The git commands that an auditor runs first. An audit that tries nothing needs no code. */
export const auditSteps = (tx: Draft, g: GoalState, turn: Turn, place: Place) =>
  itemsToTry(g).length + auditChecks(g).length > 0 ? checkoutSteps(g, undefined, foundationOf(tx, g, turn), place) : [];

/** The authors' summaries are left out, so that the auditor judges the code and not their account of it. */
export function auditSections(tx: Draft, g: GoalState, turn: Turn, place: Place): Section[] {
  const more = whereToRead(place, 'todos');
  const steps: Section = { title: 'First run', items: auditSteps(tx, g, turn, place), more, exact: true };
  const checks = checksSection('Checks that loopx runs itself', auditChecks(g), place);
  if (itemsToTry(g).length === 0) return [steps, checks];
  const code = [...lostWork(foundationOf(tx, g, turn), place), ...(place.diff ? [`- All changes: ${place.diff}`] : [])];
  const { saidFile } = place;
  return [
    { title: 'All that a person has said, with the Todos', items: saidFile ? [saidFile] : [], more, exact: true },
    answersSection(g, place, (gate) => !gate.origin || !!(gate.answer?.note ?? gate.answer?.instead)),
    { title: 'What a person noted, newest first', items: personsNotes(tx, g), more: saidFile ?? more },
    { title: 'First', items: (place.advice ?? []).map(indented), more: 'git status' },
    steps,
    { title: 'The code', items: code, more },
    checks,
    lessonsSection(g, place),
  ];
}
