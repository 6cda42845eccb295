/** Decides which steps share a Todo, and writes that Todo's text. */
import { unique } from '../../../core/model.ts';
import { paragraphs } from '../../fields.ts';
import { type Item, isFinished } from '../../tracker.ts';
import { jointStatus, type Step } from './step.ts';
import { failingStretches, isCheckpoint, runsTests, writesTests } from './tests-first.ts';

/** The steps of one Todo. Which they are does not depend on what is ticked, so a later import finds the same Todos. */
export interface Group {
  steps: [Step, ...Step[]];
  hasFailingTests: boolean;
}

const TESTS_FIRST =
  'These steps land together, because failing tests cannot land. Write the tests, see them fail, and then make them pass.';

/** A step that checks the work before it, and adds none. */
export const onlyChecks = (step: Step) => isCheckpoint(step) || (step.order !== 'any' && runsTests(step));

export function groupSteps(steps: Step[]): Group[] {
  const stretches = failingStretches(steps);
  const groups: Group[] = [];
  let joinedUntil = -1;
  for (const [index, step] of steps.entries()) {
    const last = groups.at(-1);
    const joins = index <= joinedUntil || steps[index - 1]?.joins === 'next' || step.joins === 'previous';
    if (last && (joins || onlyChecks(step))) last.steps.push(step);
    else groups.push({ steps: [step], hasFailingTests: false });
    const end = stretches.get(index);
    if (end === undefined) continue;
    joinedUntil = end;
    (groups.at(-1) as Group).hasFailingTests = true;
  }
  return groups;
}

/** The Todo is known by its first step. */
export function itemOf({ steps, hasFailingTests }: Group): Item {
  const { text, section, stage, partOf, order, joins, waitsFor, isOptional, ...item } = steps[0];
  // A checkpoint after finished work leaves nothing to do, since every Todo must pass the checks.
  const work = steps.filter((step, index) => index === 0 || !isCheckpoint(step));
  const title = titleOf(work, hasFailingTests);
  const context = partOf.length ? `It is a part of: ${partOf.join(' > ')}` : '';
  const [first, ...rest] = steps;
  const body =
    title === first.title && !hasFailingTests && !isFinished(first)
      ? paragraphs(context, first.body, rest.length ? `Then, in the same turn:\n${rest.map(listed).join('\n')}` : '')
      : paragraphs(
          hasFailingTests && !isCodeDone(work) ? TESTS_FIRST : '',
          context,
          rest.length ? listOfSteps(steps) : first.body,
        );
  return { ...item, ...jointStatus(work), title, body, labels: unique(steps.flatMap(({ labels }) => labels)) };
}

const writesCode = (step: Step) => !writesTests(step) && !runsTests(step);

/** Tests for code that is written already cannot be seen to fail. */
const isCodeDone = (work: Step[]) => work.some(writesCode) && work.filter(writesCode).every(isFinished);

function titleOf(work: Step[], hasFailingTests: boolean): string {
  const open = work.some((step) => !isFinished(step)) ? work.filter((step) => !isFinished(step)) : work;
  const code = open.filter(writesCode);
  const first = (hasFailingTests && code[0]) || (open[0] as Step);
  return (hasFailingTests && code.length > 1 && first.stage.title) || first.title;
}

/** A packet shortens a long list, so its first line says where it ends. */
function listOfSteps(steps: Step[]): string {
  const [first, last] = [steps[0], steps.at(-1)].map((step) => step?.where.replace(/.*:/s, ''));
  const lines = steps.length > 3 ? `, from line ${first} of the plan to line ${last}` : '';
  return `Do each of these ${steps.length} steps that is not ticked${lines}:\n${steps.map(listed).join('\n')}`;
}

const listed = (step: Step) =>
  isFinished(step)
    ? `- [x] ${step.text}`
    : `- [ ] ${step.text}${step.body && `\n${step.body}`.replaceAll('\n', '\n  ')}`;
