// What is promised to the person about their answers and their requests, in any world.
import { strict as assert } from 'node:assert';
import { choicesOf } from '../../src/core/gate/answer.ts';
import { awaitedHandover } from '../../src/core/landing/standing.ts';
import { GOAL } from './machine.js';

const DAY = 86_400_000;

/** Asking, answering, planning nothing and auditing bring no new fact. Every other event does. */
const isNewFact = ({ kind, todo }) =>
  kind.startsWith('turn_') ? !!todo : !/^(gate_|notice_|audit_failed|agent_|usage_|request_answered)/.test(kind);

/** Gives a check for each commit of one history. */
export function steeringPromises() {
  /** By their words: the Gates that were asked and answered since the last new fact. */
  const answered = new Map();
  /** The ids of the Gates that were opened before the last new fact, and after it. */
  const opened = { before: new Set(), since: [] };
  /** The requests that were made, and the ids of those that a plan turn was started for. */
  const [asked, planned] = [[], new Set()];

  function noteNewFact() {
    answered.clear();
    for (const id of opened.since.splice(0)) opened.before.add(id);
  }

  function checkGate(tx, { kind }, gate) {
    if (!gate.origin) return;
    if (kind === 'gate_answered') {
      if (gate.answer.note) answered.clear();
      else if (!opened.before.has(gate.id)) answered.set(gate.question, gate);
      return;
    }
    opened.since.push(gate.id);
    const unnamed = choicesOf(gate).filter((choice) => !gate.question.toLowerCase().includes(choice));
    assert.deepEqual(
      unnamed,
      [],
      `Every answer leads somewhere: a "${gate.origin.kind}" Gate does not say what one does`,
    );
    // A Gate that came due unseen is opened and answered in one commit.
    const earlier = answered.get(gate.question);
    if (!earlier || earlier.id === gate.id) return;
    // Whoever chooses to wait is asked again a day later.
    const isDueAgain = gate.origin.kind === 'wait' && Date.parse(tx.now) - Date.parse(earlier.answer.at) >= DAY;
    assert(isDueAgain, `Every answer leads somewhere: this came back on the same facts: ${gate.question}`);
  }

  return (tx) => {
    const g = tx.state.goals.get(GOAL);
    for (const event of tx.events) {
      if (event.kind === 'gate_answered' || event.kind === 'gate_opened') checkGate(tx, event, g.gates.get(event.gate));
      else if (isNewFact(event)) noteNewFact();
      if (event.kind === 'goal_steered') asked.push(event.text);
    }
    for (const { turn } of g.agents.values()) for (const id of turn?.requests ?? []) planned.add(id);
    if (!awaitedHandover(g) && g.goal.outcome !== 'achieved') return;
    const taken = (g.goal.requests ?? []).filter(({ id, answer }) => answer && planned.has(id));
    assert.deepEqual(
      taken.map(({ text }) => text),
      asked,
      'Every request is answered: the work was offered or closed before a planner had answered one',
    );
  };
}
