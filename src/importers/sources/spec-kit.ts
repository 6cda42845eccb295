/** What a spec-kit tasks.md adds to a checklist. Its tasks read `- [ ] T012 [P] [US1] Create the model`. */
import { invalid } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import { plural } from '../../core/text.ts';
import { groupBy } from '../group-by.ts';
import { type ImportFinding, type Item, isFinished } from '../tracker.ts';
import { type Checkbox, type HeadedSection, headingsOf } from './checkboxes.ts';

const ID = String.raw`T\d+(?:[a-z]|[.-]\d{1,2})?\b`;
/** The id, which may be bold or in brackets, and then the marks for parallel work and user stories. */
const TASK = new RegExp(String.raw`^[*_\`[]*(${ID})[*_\`\]:.]*((?:\s*\**\[(?:P|US\d+)\]\**)*)[\s:–—-]*(.*)$`, 'is');
/** "depends on T012, T013 and T015-T017", or a line "**Dependencies**: T003". */
const STATED_DEPENDENCIES = new RegExp(
  String.raw`\b(?:depends(?: on)?|dependenc(?:y|ies)|blocked by)[*: ]+((?:${ID}(?:[ ,&+–-]|and\b)*)+)`,
  'gi',
);
const ID_OR_RANGE = new RegExp(`(${ID})(?: ?[–-] ?(${ID}))?`, 'gi');
/** Each task of a parallel group waits for each of the group before, so links can grow as the square of the tasks. */
const MOST_LINKS = 200_000;

const hasId = ({ text }: Checkbox) => TASK.test(text);
const isParallel = ({ text }: Checkbox) => /\[P\]/i.test(text);

/** One line that happens to start like an id, among many that do not, makes no spec-kit file. */
export function isSpecKit(boxes: Checkbox[]): boolean {
  const withId = boxes.filter(hasId).length;
  return withId >= 3 || withId > boxes.length / 2;
}

/** Leaves out the sections that have no task id. Their checkboxes are a review of the plan, not steps of it. */
export function specKitTasks(boxes: Checkbox[], findings: ImportFinding[]): Checkbox[] {
  const taskSections = new Set(boxes.filter(hasId).map(({ section }) => section));
  const others = boxes.filter(({ section }) => !taskSections.has(section));
  for (const [{ heading }, group] of groupBy(others, ({ section }) => section)) {
    const message = `${plural(group.length, 'checkbox line')} with no task id${heading && ` under "${heading}"`}`;
    findings.push({ kind: 'not_work', where: group[0].where, message });
  }
  return boxes.filter(({ section }) => taskSections.has(section));
}

/** The fields in which a task differs from an ordinary checkbox. */
export function specKitFields(box: Checkbox): Partial<Item> {
  const [, id, marks = '', title] = TASK.exec(box.text) ?? [];
  const phase = headingsOf(box.section).findLast((heading) => /\bphase\b/i.test(heading)) ?? box.section.heading;
  const stories = marks.toUpperCase().match(/US\d+/g) ?? [];
  const labels = [phase, ...stories, isParallel(box) ? 'parallel' : ''].filter(Boolean);
  return id ? { source: id, title, labels, hasNoId: false, idWords: undefined } : { labels };
}

/** Makes each task wait for the step before it in the file, and for the tasks that its own text names. */
export function linkSpecKitTasks(items: Map<Checkbox, Item>): void {
  const sources = [...items.values()].map(({ source }) => source);
  const positions = new Map(sources.map((source, index) => [source.toLowerCase(), index]));
  let links = 0;
  const waitFor = (item: Item, targets: string[]) => {
    links += targets.length;
    if (links > MOST_LINKS)
      throw invalid('invalid_input', `${item.where}: the tasks need more than ${MOST_LINKS} links. Split the file.`);
    item.depends_on = unique([...item.depends_on, ...targets]);
  };
  for (const item of items.values()) waitFor(item, statedDependencies(item, sources, positions));

  // Checkboxes with no id under a task are its parts, which have no order.
  const ordered = [...items].filter(([box]) => !box.parent || hasId(box));
  for (const siblings of groupBy(ordered, ([box]) => box.parent).values()) {
    let before: string[] = [];
    for (const step of stepsOf(siblings)) {
      const unfinished = step.filter((item) => !isFinished(item));
      for (const item of unfinished) waitFor(item, before);
      // A finished step is passed over, so that the steps before and after it stay in order.
      if (unfinished.length > 0) before = unfinished.map(({ source }) => source);
    }
  }
}

/** A step is one task, or the `[P]` tasks that follow each other under one heading. */
function stepsOf(tasks: [Checkbox, Item][]): Item[][] {
  const steps: Item[][] = [];
  let parallelIn: HeadedSection | undefined;
  for (const [box, item] of tasks) {
    if (isParallel(box) && box.section === parallelIn) steps.at(-1)?.push(item);
    else steps.push([item]);
    parallelIn = isParallel(box) ? box.section : undefined;
  }
  return steps;
}

function statedDependencies(item: Item, sources: string[], positions: Map<string, number>): string[] {
  const lists = [...`${item.title}\n${item.body}`.matchAll(STATED_DEPENDENCIES)].map(([, list]) => list).join(', ');
  return [...lists.matchAll(ID_OR_RANGE)]
    .flatMap(([, first = '', last = first]) => {
      const [from, to] = [first, last].map((id) => positions.get(id.toLowerCase()));
      return from === undefined || to === undefined || to < from ? [first, last] : sources.slice(from, to + 1);
    })
    .filter((source) => source !== item.source);
}
