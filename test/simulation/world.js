// One Goal and what surrounds it. What really happened is kept here, apart from what the state says.
import { requireAgent } from '../../src/core/agent.ts';
import { watchedConditions } from '../../src/core/condition/condition.ts';
import { requireUnclosed } from '../../src/core/goal/select.ts';
import { noticesOf, owed, recordDelivery } from '../../src/core/wait/notices.ts';
import { SimulatedMachine } from './machine.js';

export const PERSON = { kind: 'person', id: 'maintainer', confirmed: true };
export const BOT = { kind: 'ci', id: 'ci' };
export const MINUTE = 60_000;

export class World {
  /** The Conditions that have come true. */
  happened = new Set();
  /** The notices that have reached the person. */
  posted = new Set();
  serial = 0;

  constructor(random) {
    this.machine = new SimulatedMachine(random);
    this.chance = (odds) => random() < odds;
    this.pick = (items) => items[Math.floor(random() * items.length)];
  }

  get stored() {
    return this.machine.draft(BOT)[1];
  }

  oid() {
    return (++this.serial).toString(16).padStart(40, '0');
  }

  change(actor, rule) {
    return this.machine.write(actor, (tx, g) => {
      requireUnclosed(g);
      if (actor.kind === 'agent') requireAgent(tx, g);
      return rule(tx, g);
    });
  }

  observe(tx, g) {
    for (const condition of watchedConditions(g)) if (this.happened.has(condition)) tx.observed.set(condition, 'met');
  }

  /** The poller, the notifier and the forge, as one level-triggered pass. */
  reconcile({ deliver = true } = {}) {
    return this.machine.write(BOT, (tx, g) => {
      if (g.goal.status === 'closed') return;
      this.observe(tx, g);
      this.readForge(tx, g);
      for (const { key, delivery } of deliver ? noticesOf(g, tx.now) : []) {
        if (owed(delivery, 'pager', tx.now) !== 'first') continue;
        this.posted.add(key);
        recordDelivery(tx, g, key, 'pager', { post: { at: tx.now } });
      }
    });
  }
}
