/** The steps of a plan in which a heading is a task, and its checkboxes are the details. Ralphex writes these. */
import { groupBy } from '../../group-by.ts';
import { type Checkbox, enclosing, type HeadedSection } from './checkboxes.ts';
import { textOfLines } from './lines.ts';
import { jointStatus, numberOf, type Step, saysOptional, shortened, statusOf } from './step.ts';

const NAMED = /^[*_]*((?:task|iteration|step) +\d[\w.]*?)[*_]*(?:\s*[:.)–—-][*_]*\s+|\s+|:?$)(.*)$/i;
const NUMBERED = /^(\d+(?:\.\d+)*)\\?[.)]\s+(.*)$/;
/** What must hold at the end of the plan. */
const CRITERIA = /\b(?:success|acceptance) criteria\b|\bdefinition of done\b/i;

/** Gives nothing unless task headings hold at least half of the checkboxes. */
export function taskHeadingSteps(boxes: Checkbox[], sections: HeadedSection[]) {
  // Under "1. Setup", the checkboxes "1.1" and "1.2" are the tasks themselves.
  const hasNumberedTasks = boxes.some(({ text }) => numberOf(text)?.includes('.'));
  const hasNamed = boxes.some(({ section }) => enclosing(section).some(({ heading }) => NAMED.test(heading)));
  const pattern = hasNamed ? NAMED : NUMBERED;
  const taskOf = (section: HeadedSection) => {
    const tasks = enclosing(section).filter(({ heading }) => pattern.test(heading));
    return tasks.findLast(({ heading }) => !/^[*_]*step/i.test(heading)) ?? tasks[0];
  };
  const boxesByTask = groupBy(boxes, ({ section }) => taskOf(section));
  const outside: Checkbox[] = boxesByTask.get(undefined) ?? [];
  if (outside.length * 2 > boxes.length || (hasNumberedTasks && !hasNamed)) return undefined;

  const sectionsByTask = groupBy(sections, taskOf);
  const steps = [...boxesByTask].flatMap(([task, own]) => {
    if (!task) return [];
    const [, name = '', title] = pattern.exec(task.heading) ?? [];
    const idWords = hasNamed ? name : `task ${name}`;
    return { ...stepOf(task, sectionsByTask.get(task) ?? [], own, title || name), idWords };
  });
  const isCriterion = ({ section }: Checkbox) => CRITERIA.test(section.heading);
  for (const [section, own] of groupBy(outside.filter(isCriterion), ({ section }) => section))
    steps.push({ ...stepOf(section, [section], own, section.heading), idWords: section.heading, joins: 'previous' });
  return {
    steps,
    others: outside.filter((box) => !isCriterion(box)),
    emptyTasks: [...sectionsByTask.keys()].flatMap((task) => (task && hasNamed && !boxesByTask.has(task) ? task : [])),
  };
}

function stepOf(task: HeadedSection, sections: HeadedSection[], boxes: Checkbox[], title: string): Step {
  const parts = sections.map((each) => `${each === task ? '' : `${each.heading}\n`}${textOfLines(each.lines)}`);
  const required = boxes.filter(({ isStarred, text }) => !isStarred && !saysOptional(text));
  return {
    // People renumber tasks when they add one, so a task is known by its title.
    source: shortened(title, 120),
    hasNoId: true,
    where: task.where,
    title,
    body: parts.join('\n\n').trim(),
    ...jointStatus((required.length ? required : boxes).map(statusOf)),
    labels: [],
    depends_on: [],
    notes: [],
    otherFields: { section: task.heading },
    text: task.heading,
    section: task,
    stage: { title },
    partOf: [],
    order: 'serial',
    isOptional: saysOptional(title) || required.length === 0,
  };
}
