// A Goal in memory for imports to go into, and small builders of other tools' files.
import { rmSync } from 'node:fs';
import { expect, onTestFinished } from 'vitest';
import { Draft, NO_HISTORY } from '../../src/core/draft.ts';
import { Frontier } from '../../src/core/frontier.ts';
import { createGoal } from '../../src/core/goal/edit.ts';
import { violationIn } from '../../src/core/invariants.ts';
import { assemble } from '../../src/core/layout.ts';
import { todoView } from '../../src/core/todo/view.ts';
import { importItems } from '../../src/importers/apply.ts';
import { readBeads } from '../../src/importers/sources/beads.ts';
import { World } from '../support/world.js';

export class MemoryGoal {
  tx = new Draft(assemble(new Map(), []), undefined, NO_HISTORY, {
    now: '2026-08-01T00:00:00.000Z',
    actor: { kind: 'person', id: 'maintainer', confirmed: true },
    random: () => 0,
  });
  g = createGoal(this.tx, { id: 'ship', objective: 'Ship it' });

  /** Imports what a reader returned, and checks that the Goal is sound afterwards. */
  import({ items, findings }, tool = 'Beads') {
    const result = importItems(this.tx, this.g, tool, items);
    expect(violationIn(this.g, (id) => !!this.tx.finished(this.g, id))).toBeUndefined();
    this.result = { ...result.counts, heldGate: result.heldGate, findings: [...findings, ...result.findings] };
    return this;
  }

  /** Live and finished Todos by id, as `todo show` gives them. */
  get todos() {
    const frontier = new Frontier(this.g, this.tx.now);
    const all = [...this.g.todos.values(), ...this.tx.allFinished(this.g)].sort((a, b) => a.order - b.order);
    return Object.fromEntries(all.map((todo) => [todo.id, todoView(frontier, this.g, todo)]));
  }

  /** One field of each Todo, by id. */
  each(field) {
    return Object.fromEntries(Object.values(this.todos).map((todo) => [todo.id, todo[field]]));
  }

  /** The messages of the last import's findings of one kind. */
  found(kind) {
    return this.result.findings.filter((each) => each.kind === kind).map(({ message }) => message);
  }
}

export const imported = (tracker, tool) => new MemoryGoal().import(tracker, tool);

/** A Beads issue. Each link is "TYPE ID". */
export const issue = (id, fields, ...links) => ({
  id,
  title: `Title of ${id}`,
  status: 'open',
  ...fields,
  dependencies: links.map((link) => ({ type: link.split(' ')[0], depends_on_id: link.split(' ')[1] })),
});
export const jsonLines = (...issues) =>
  issues.map((each) => (typeof each === 'string' ? each : JSON.stringify(each))).join('\n');
export const beads = (...issues) => readBeads({ path: 'issues.jsonl', text: jsonLines(...issues) });

/** A scratch folder that holds these files, with no git in it. */
export function folderWith(files) {
  const world = new World();
  onTestFinished(() => rmSync(world.root, { recursive: true }));
  return world.at('project').write(files).dir;
}
