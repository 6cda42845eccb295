/** The steps of a plan in which each checkbox is a task: a plain checklist, Kiro's numbered one, or spec-kit's. */
import { invalid } from '../../../core/errors.ts';
import { groupBy } from '../../group-by.ts';
import { isFinished } from '../../tracker.ts';
import { type Checkbox, headingsOf } from './checkboxes.ts';
import { type Line, textOfLines } from './lines.ts';
import { firstWords, jointStatus, numberOf, type Step, saysOptional, shortened, statusOf } from './step.ts';
import { writesTests } from './tests-first.ts';

/** A heading over work that may be skipped. Spec-kit's "(OPTIONAL - only if tests requested)" is over tests that were. */
const OPTIONAL_HEADING = /\(optional\)$|^optional(?: (?:tasks|steps|items|work|extras))?$/i;
/** Kiro ends a task with the requirements that it meets, which are no work of its own. */
const REFERENCE = /^[-*+] +[*_]+(?:Requirements|Validates)\b/;
const DEEPEST = 50;

export const isNumbered = ({ text, line }: Checkbox) => numberOf(text) !== undefined || /^\d+[.)]/.test(line.text);

/** `ownFields` gives what a form of plan knows about a checkbox beyond this. */
export function checklistSteps(
  boxes: Checkbox[],
  documentTitle: string | undefined,
  ownFields: (box: Checkbox) => Partial<Step> = () => ({}),
): Step[] {
  const steps = new Map<Checkbox, Step>();
  const parents = new Map<Step, Step | undefined>();
  const byNumber = new Map<string | undefined, Step>();
  /** The lines below each step, with those of the checkboxes that only list its details. */
  const below = new Map<Step, Line[]>();

  for (const box of boxes) {
    const above = box.parent && steps.get(box.parent);
    const number = numberOf(box.text);
    // Kiro does not always indent 2.1 under 2.
    const parent = above ?? (number?.includes('.') ? byNumber.get(number.replace(/\.\d+$/, '')) : undefined);
    const step = { ...stepOf(box, documentTitle, above, parent), ...ownFields(box) };
    if (step.partOf.length > DEEPEST)
      throw invalid(
        'invalid_input',
        `${step.where}: the tasks are nested more than ${DEEPEST} deep. Indent them less.`,
      );
    step.isOptional ||= saysOptional(step.title);
    if (above && above.order !== 'any' && step.hasNoId && number === undefined) {
      below.get(above)?.push({ ...box.line, text: `- [${box.mark || ' '}] ${box.text}` }, ...box.details);
      if (!step.isOptional && above.status === 'done') Object.assign(above, jointStatus([above, step]));
      steps.set(box, above);
      continue;
    }
    steps.set(box, step);
    parents.set(step, parent);
    below.set(step, [...box.details]);
    if (number) byNumber.set(number, step);
  }

  for (const [step, lines] of below) step.body = textOfLines(lines.sort((a, b) => a.number - b.number));
  const children = groupBy([...parents.keys()], (step) => parents.get(step));
  const unfolded = (step: Step): Step[] => {
    const parts = children.get(step) ?? [];
    return withParts(step, parts, parts.flatMap(unfolded));
  };
  return (children.get(undefined) ?? []).flatMap(unfolded);
}

/** Places a parent among the steps below it, so that it takes no turn of its own and none of its work is lost. */
function withParts(parent: Step, parts: Step[], stepsBelow: Step[]): Step[] {
  const required = parts.filter(({ isOptional }) => !isOptional);
  const first = stepsBelow.find(({ isOptional }) => !isOptional);
  const hasDetails = parent.body.split('\n').some((line) => line && !REFERENCE.test(line));
  // "Integration tests" over optional tests alone is only their heading.
  if (!first && parts.length > 0 && !hasDetails && /\btest(?:s|ing)\b/i.test(parent.title)) parent.isOptional = true;
  if (!first) return [parent, ...stepsBelow];
  if (parent.order === 'any')
    return [...stepsBelow, Object.assign(parent, { joins: 'previous', waitsFor: stepsBelow })];

  const isOnlyTested = !writesTests(parent) && required.every(writesTests);
  if (parent.hasNoId && !hasDetails && !isOnlyTested) return stepsBelow;
  // A parent's box stays empty until its last part is done, but its own work came before the first.
  if (first.status === 'done' && !isFinished(parent)) Object.assign(parent, jointStatus([first]));
  return [Object.assign(parent, { joins: 'next' }), ...stepsBelow];
}

function stepOf(box: Checkbox, documentTitle: string | undefined, above?: Step, parent?: Step): Step {
  const headings = headingsOf(box.section).filter((heading) => heading !== documentTitle);
  const place = [headings.at(-1), above?.title, box.text].flatMap((text) => (text ? shortened(text, 120) : []));
  const status = statusOf(box);
  return {
    source: place.join(' > '),
    hasNoId: true,
    idWords: firstWords(box.text),
    where: box.line.where,
    title: box.text,
    body: '',
    ...(parent?.status === 'dropped' && status.status === 'open' ? jointStatus([parent]) : status),
    labels: headings.slice(-1),
    depends_on: [],
    notes: [],
    otherFields: { section: headings.join(' > ') },
    text: box.text,
    section: box.section,
    stage: parent?.stage ?? { title: box.text },
    partOf: parent ? [...parent.partOf, shortened(parent.text, 120)] : [],
    order: isNumbered(box) ? 'serial' : 'any',
    isOptional: box.isStarred || !!parent?.isOptional || headings.some((heading) => OPTIONAL_HEADING.test(heading)),
  };
}
