/** What a spec-kit tasks.md adds to a checklist. Its tasks read `- [ ] T012 [P] [US1] Create the model`. */
import { type Checkbox, enclosing, type HeadedSection } from './checkboxes.ts';
import { checklistSteps } from './checklist.ts';
import type { Stage, Step } from './step.ts';

const ID = String.raw`T\d+(?:[a-z]|[.-]\d{1,2})?\b`;
/** The id, which may be bold or in brackets, and then the marks for parallel work and user stories. */
const TASK = new RegExp(String.raw`^[*_\`[]*(${ID})[*_\`\]:.]*((?:\s*\**\[(?:P|US\d+)\]\**)*)[\s:–—-]*(.*)$`, 'is');
/** "depends on T012, T013 and T015-T017", or a line "**Dependencies**: T003". */
const STATED_DEPENDENCIES = new RegExp(
  String.raw`\b(?:depends(?: on)?|dependenc(?:y|ies)|blocked by)[*: ]+((?:${ID}(?:[ ,&+–-]|and\b)*)+)`,
  'gi',
);
const ID_OR_RANGE = new RegExp(`(${ID})(?: ?[–-] ?(${ID}))?`, 'gi');

const hasId = ({ text }: Checkbox) => TASK.test(text);
const isParallel = ({ text }: Checkbox) => /\[P\]/i.test(text);

/** One line that happens to start like an id, among many that do not, makes no spec-kit file. */
export function isSpecKit(boxes: Checkbox[]): boolean {
  const withId = boxes.filter(hasId).length;
  return withId >= 3 || withId > boxes.length / 2;
}

/** The sections that have no task id are left out. Their checkboxes are a review of the plan, not steps of it. */
export function specKitSteps(boxes: Checkbox[], documentTitle?: string): { steps: Step[]; others: Checkbox[] } {
  const taskSections = new Set(boxes.filter(hasId).map(({ section }) => section));
  const stages = new Map<HeadedSection, Stage>();
  const ownFields = (box: Checkbox): Partial<Step> => {
    const [, id, marks = '', title] = TASK.exec(box.text) ?? [];
    const phase = enclosing(box.section).findLast(({ heading }) => /\bphase\b/i.test(heading)) ?? phaseByLevel(box);
    const stage = stages.get(phase) ?? { title: phase.heading.replace(/^phase [\w.]+\s*[:–—-]\s*/i, '') };
    stages.set(phase, stage);
    const stories = marks.toUpperCase().match(/US\d+/g) ?? [];
    return {
      ...(id && { source: id, title, hasNoId: false, idWords: undefined }),
      labels: [phase.heading, ...stories, isParallel(box) ? 'parallel' : ''].filter(Boolean),
      order: isParallel(box) ? 'parallel' : 'serial',
      stage,
    };
  };
  const tasks = boxes.filter(({ section }) => taskSections.has(section));
  return {
    steps: checklistSteps(tasks, documentTitle, ownFields),
    others: boxes.filter(({ section }) => !taskSections.has(section)),
  };
}

/** In another language a phase has another name, but its heading has the same size. */
const phaseByLevel = ({ section }: Checkbox) => enclosing(section).find(({ level }) => level === 2) ?? section;

/** Makes each task wait for the tasks that its own text names. */
export function addStatedDependencies(steps: Step[]): void {
  const sources = steps.map(({ source }) => source);
  const positions = new Map(sources.map((source, index) => [source.toLowerCase(), index]));
  for (const step of steps) {
    const lists = [...`${step.title}\n${step.body}`.matchAll(STATED_DEPENDENCIES)].map(([, list]) => list).join(', ');
    step.depends_on = [...lists.matchAll(ID_OR_RANGE)].flatMap(([, first = '', last = first]) => {
      const [from, to] = [first, last].map((id) => positions.get(id.toLowerCase()));
      return from === undefined || to === undefined || to < from ? [first, last] : sources.slice(from, to + 1);
    });
  }
}
