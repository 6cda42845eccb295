import * as gates from '../../app/gate/gate.ts';
import type { GatePlan } from '../../core/model.ts';
import { oneLine } from '../../core/text.ts';
import { table } from '../../render/layout.ts';
import { command, list, number, text, toggle, value } from '../command.ts';
import { gateInFull } from '../views/gate.ts';

const FIELDS = {
  blocks: list('ID', 'a Todo that it blocks'),
  scope: value('KEY', 'block every Todo that declares this scope'),
  blocks_lane: value('AGENT', 'block one agent'),
  blocks_goal: toggle('block the whole Goal'),
  options: list('TEXT', 'an answer to offer in place of approve', { name: 'option' }),
  authority: list('WHO', 'maintainer (unless set), admin, write or a login'),
  kind: value('KIND', 'user_gate, or user_action to ask without blocking', { choices: ['user_gate', 'user_action'] }),
  pr: number('N', 'the pull request to ask on'),
};

const id = { field: 'id', help: 'the Gate' } as const;
const write = { access: 'write', args: [id] as [typeof id], text: gateInFull } as const;

export default [
  command({
    ...write,
    name: 'gate open',
    summary: 'Ask a person, and block the work that depends on the answer',
    example: 'loopx gate open "What should the error field be called?" --blocks c --option error_code --option code',
    args: [{ field: 'question', help: 'what to ask', text: true }],
    flags: { id: value('ID', 'its id; made up unless set'), ...FIELDS },
    run: (session, input: GatePlan) => gates.openGate(session, input),
  }),
  command({
    name: 'gate list',
    summary: 'List Gates with their delivery and answers',
    example: 'loopx gate list',
    access: 'read',
    run: gates.listGates,
    text: (result) =>
      table(
        result.gates.map((gate) => [
          gate.id,
          gate.status,
          oneLine(gate.answer?.choice ?? (gate.status === 'open' ? gate.delivery.status : ''), 30),
          oneLine(gate.question, 120),
        ]),
      ) || 'There is no Gate.',
  }),
  command({
    name: 'gate show',
    summary: 'Show a Gate, and how to answer it',
    example: 'loopx gate show g',
    access: 'read',
    args: [id],
    run: gates.showGate,
    text: gateInFull,
  }),
  command({
    ...write,
    name: 'gate answer',
    summary: "Answer a Gate. This is a person's act",
    example: 'loopx gate answer g code --note "It matches the HTTP API" --as-person',
    args: [id, { field: 'choice', help: 'approve, reject or one of its options' }],
    flags: {
      note: text('the reason, which the agent gets in its next packet'),
      instead: text(
        'with reject: what to do in place of the rejected work, which then goes on without another question',
      ),
      replace: toggle('correct the answer that was given, and have the work that rested on it looked at again'),
    },
    run: gates.answerGate,
  }),
  command({
    ...write,
    name: 'gate edit',
    summary: "Change an open Gate. Anything but blocking more is a person's act",
    example: 'loopx gate edit g --blocks c --blocks d',
    flags: { question: text('what to ask'), ...FIELDS },
    run: gates.editGate,
  }),
  command({
    ...write,
    name: 'gate withdraw',
    summary: "Take a question back; a person's act",
    example: 'loopx gate withdraw g --as-person',
    run: gates.withdrawGate,
  }),
];
