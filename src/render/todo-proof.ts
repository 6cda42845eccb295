import { whyUnproved } from '../core/hand-over/work.ts';
import type { Todo } from '../core/model.ts';
import { listed } from '../core/text.ts';
import { code, text } from './markdown.ts';

/** What the record says of a Todo's proof, as Markdown. Each kind of entry is cut at `most`. */
export function proofLines(todo: Todo, most: number): string[] {
  const { proving_tests = [], flaky_tests = [], check_changes = [], broken_lines } = todo;
  const named = (lead: string, names: string[]) =>
    names.length
      ? [
          `${lead}: ${listed(
            names.map((name) => text(name, 200)),
            most,
          )}`,
        ]
      : [];
  const why = whyUnproved(todo);
  const unnoticed = broken_lines?.unnoticed ?? [];
  return [
    ...named('Proved by', proving_tests),
    ...(why ? [`Not proved, says ${text(why.by)}: ${text(why.reason)}`] : []),
    ...named(
      'Lost',
      check_changes.flatMap(({ lost_tests = [] }) => lost_tests),
    ),
    ...named('Flaky', flaky_tests),
    ...unnoticed
      .slice(0, most)
      .map(
        ({ file, line, change }) =>
          `No test failed when loopx tried this at ${code(`${file}:${line}`)}: ${text(change)}`,
      ),
    ...(unnoticed.length > most ? [`${unnoticed.length - most} more: ${code(`loopx todo show ${todo.id}`)}`] : []),
  ];
}
