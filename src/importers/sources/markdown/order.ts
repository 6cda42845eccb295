/** Turns the order of a plan into dependencies. */
import { invalid } from '../../../core/errors.ts';
import { unique } from '../../../core/model.ts';
import { type Item, isFinished } from '../../tracker.ts';
import { type Group, onlyChecks } from './join.ts';
import type { Step } from './step.ts';
import { writesTests } from './tests-first.ts';

/** Each task of a parallel round waits for each of the round before, so links can grow as the square of the tasks. */
const MOST_LINKS = 200_000;

/** `leftOut` are the optional steps, for which nothing waits. */
export function linkItems(items: Map<Group, Item>, leftOut: Step[]): void {
  const sources = new Map<string, string[]>(leftOut.map(({ source }) => [source.toLowerCase(), []]));
  for (const [{ steps }, { source }] of items)
    for (const step of steps) sources.set(step.source.toLowerCase(), [source]);
  let links = 0;
  const waitFor = (item: Item, targets: string[]) => {
    links += targets.length;
    if (links > MOST_LINKS)
      throw invalid('invalid_input', `${item.where}: the tasks need more than ${MOST_LINKS} links. Split the file.`);
    item.depends_on = unique([...item.depends_on, ...targets]).filter((source) => source !== item.source);
  };

  for (const [{ steps }, item] of items) {
    const parts = steps.flatMap(({ waitsFor = [] }) => waitsFor.filter(({ status }) => status !== 'dropped'));
    const named = [...steps.flatMap(({ depends_on }) => depends_on), ...parts.map(({ source }) => source)];
    item.depends_on = [];
    waitFor(
      item,
      named.flatMap((source) => sources.get(source.toLowerCase()) ?? source),
    );
  }

  let before: string[] = [];
  for (const round of roundsOf([...items])) {
    const code: string[] = [];
    const all: string[] = [];
    for (const [{ steps }, item] of round) {
      if (isFinished(item)) continue;
      waitFor(item, before);
      // Tests need the code that comes before them, even where both are marked as parallel.
      if (steps.some(onlyChecks)) waitFor(item, all);
      else if (writesTests(steps[0])) waitFor(item, code);
      else code.push(item.source);
      all.push(item.source);
    }
    // A finished round is passed over, so that the rounds before and after it stay in order.
    if (all.length > 0) before = all;
  }
}

/** A round is one Todo, or the parallel ones that follow each other under one heading. */
function roundsOf(items: [Group, Item][]): [Group, Item][][] {
  const rounds: [Group, Item][][] = [];
  let parallelIn: Step['section'] | undefined;
  for (const entry of items) {
    const [{ steps, hasFailingTests }] = entry;
    const [{ order, section }] = steps;
    if (order === 'any') continue;
    const isParallel = order === 'parallel' && !hasFailingTests;
    if (isParallel && section === parallelIn) rounds.at(-1)?.push(entry);
    else rounds.push([entry]);
    parallelIn = isParallel && !steps.some(onlyChecks) ? section : undefined;
  }
  return rounds;
}
