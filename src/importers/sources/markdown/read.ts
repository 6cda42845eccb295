import { plural } from '../../../core/text.ts';
import { groupBy } from '../../group-by.ts';
import { type ImportFinding, type Item, isFinished, type SourceFile, type Tracker } from '../../tracker.ts';
import { backgroundOf } from './background.ts';
import { type Checkbox, checkboxIn, findCheckboxes, type HeadedSection, headingsOf } from './checkboxes.ts';
import { checklistSteps, isNumbered } from './checklist.ts';
import { type Group, groupSteps, itemOf } from './join.ts';
import { type Line, markdownLines } from './lines.ts';
import { linkItems } from './order.ts';
import { addStatedDependencies, isSpecKit, specKitSteps } from './spec-kit.ts';
import { type Step, shortened } from './step.ts';
import { taskHeadingSteps } from './task-headings.ts';

/** A title that says nothing of the work, and so makes no objective. */
const GENERIC_TITLE =
  /^[^\p{L}\p{N}]*(?:implementation )?(?:to[ -]?do|task|checklist|plan|roadmap|backlog)s?(?: list|\.md)?[^\p{L}\p{N}]*$/iu;

type Form = 'spec-kit' | 'task headings' | 'numbered' | 'plain';

/** Reads a Markdown plan: it finds the steps, joins those that share a Todo, and links the Todos in the plan's order. */
export function readMarkdown(file: SourceFile): Tracker & { form: Form } {
  const findings: ImportFinding[] = [];
  const lines = markdownLines(file, findings);
  const { checkboxes, sections } = findCheckboxes(lines);
  for (const finding of unreadableBoxes(lines, checkboxes)) findings.push(finding);
  const boxes = checkboxes.filter(({ text }) => text);
  // Kiro marks a task that it has started with [-], and one that it has queued with [~].
  if (/(?:^|\/)\.kiro\//.test(file.path) || lines.some(({ text }) => /^- _Requirements: /.test(text)))
    for (const box of boxes) box.mark = box.mark.replace(/^[-~]$/, '');

  const title = documentTitle(sections, checkboxes[0]);
  const { form, steps } = stepsOf(boxes, sections, title, findings);
  numberRepeatedSources(steps, findings);
  if (form === 'spec-kit') addStatedDependencies(steps);
  const optional = steps.filter((step) => step.isOptional && !isFinished(step));
  for (const { where, text } of optional) findings.push({ kind: 'optional', where, message: shortened(text, 120) });

  // An optional step that is done is recorded, and shares no Todo.
  const recorded = steps.filter((step) => step.isOptional && isFinished(step));
  const groups = [
    ...groupSteps(steps.filter(({ isOptional }) => !isOptional)),
    ...recorded.map((step): Group => ({ steps: [step], hasFailingTests: false })),
  ];
  const items = new Map<Group, Item>(groups.map((group) => [group, itemOf(group)]));
  linkItems(items, optional);
  const withBackground = backgroundOf(sections);
  for (const [{ steps, hasFailingTests }, item] of items) {
    if (isFinished(item)) continue;
    item.body = withBackground(item.title, item.body, steps[0].section);
    const message = `"${item.source}" is one Todo of ${steps.length} steps, so that its tests land with the code that makes them pass`;
    if (hasFailingTests) findings.push({ kind: 'joined', where: item.where, message });
  }
  const objective = title && !GENERIC_TITLE.test(title) ? title.replace(/^tasks:\s*/i, '') : undefined;
  return { form, objective, items: [...items.values()], findings };
}

/** Tells the form of the plan, and reports what that form does not count as work. */
function stepsOf(
  boxes: Checkbox[],
  sections: HeadedSection[],
  title: string | undefined,
  findings: ImportFinding[],
): { form: Form; steps: Step[] } {
  const leaveOut = (where: string, what: string, heading: string) =>
    findings.push({ kind: 'not_work', where, message: `${what}${heading && ` under "${heading}"`}` });
  const leaveOutBoxes = (others: Checkbox[], why: string) => {
    for (const [{ heading }, group] of groupBy(others, ({ section }) => section))
      leaveOut(group[0].line.where, `${plural(group.length, 'checkbox line')} ${why}`, heading);
  };

  if (isSpecKit(boxes)) {
    const { steps, others } = specKitSteps(boxes, title);
    leaveOutBoxes(others, 'with no task id');
    return { form: 'spec-kit', steps };
  }
  const headed = boxes.length > 0 && taskHeadingSteps(boxes, sections);
  if (headed) {
    leaveOutBoxes(headed.others, 'outside the tasks');
    for (const { where, heading } of headed.emptyTasks) leaveOut(where, 'a task with no checkbox', heading);
    return { form: 'task headings', steps: headed.steps };
  }
  const form = boxes.some(isNumbered) ? 'numbered' : 'plain';
  // In a plain list, a line may be work whose checkbox was forgotten.
  for (const { heading, prose } of form === 'plain' ? sections : [])
    if (prose[0]) leaveOut(prose[0].where, `${plural(prose.length, 'line')} with no checkbox`, heading);
  return { form, steps: checklistSteps(boxes, title) };
}

function unreadableBoxes(lines: Line[], checkboxes: Checkbox[]): ImportFinding[] {
  const finding = ({ where }: Line, message: string): ImportFinding => ({ kind: 'unreadable', where, message });
  // A fence around a whole plan ends early if the plan has a block of code, so some checkboxes may be outside it.
  const mayBeWrapped = checkboxes.length === 0 || lines.find(({ text }) => text)?.isCode;
  const fenced = mayBeWrapped && lines.find(({ text, isCode }) => isCode && checkboxIn(text));
  const inFence = 'the checkboxes here are inside a code fence. Remove the fence if they are the plan.';
  return [
    ...(fenced ? [finding(fenced, inFence)] : []),
    ...checkboxes.flatMap(({ line, text }) => (text ? [] : finding(line, 'the checkbox has no text'))),
  ];
}

/** The only top-level heading, provided that no checkbox comes before it. */
function documentTitle(sections: HeadedSection[], firstBox?: Checkbox): string | undefined {
  const [first, second] = sections.filter(({ level }) => level === 1);
  return second || headingsOf(firstBox?.section)[0] !== first?.heading ? undefined : first?.heading;
}

/** Links name a step by its source, so the second `T004` becomes `T004 (2)`. */
function numberRepeatedSources(steps: Step[], findings: ImportFinding[]): void {
  const timesUsed = new Map<string, number>();
  for (const step of steps) {
    const { source, where } = step;
    const count = (timesUsed.get(source.toLowerCase()) ?? 0) + 1;
    timesUsed.set(source.toLowerCase(), count);
    if (count === 1) continue;
    step.source = `${source} (${count})`;
    if (!step.hasNoId)
      findings.push({ kind: 'duplicate_id', where, message: `"${source}" is used again; this is "${step.source}"` });
  }
}
