import { declareEffect, listEffects, readBackEffects } from '../../app/condition/effect.ts';
import type { Effect } from '../../core/model.ts';
import { table } from '../../render/layout.ts';
import { command, value } from '../command.ts';

const rows = ({ effects }: { effects: Effect[] }) =>
  table(effects.map(({ id, todo, condition, status }) => [id, todo, condition, status])) ||
  'No open Todo has an effect.';

export default [
  command({
    name: 'effect declare',
    summary: 'Say what a Todo must bring about outside. It completes only once that reads back',
    example: 'loopx effect declare release:v2.0.0 --todo d',
    access: 'write',
    args: [{ field: 'condition', help: 'such as pushed:BRANCH, pr_open:BRANCH, release:TAG or check:NAME' }],
    flags: { todo: value('ID', 'the Todo that brings it about', { required: true }) },
    run: declareEffect,
    text: ({ effect }) => rows({ effects: [effect] }),
  }),
  command({
    name: 'effect list',
    summary: 'List the effects of open Todos',
    example: 'loopx effect list',
    access: 'read',
    run: listEffects,
    text: rows,
  }),
  command({
    name: 'effect readback',
    summary: 'Ask the outside system whether pending effects have happened',
    example: 'loopx effect readback',
    access: 'write',
    args: [{ field: 'id', help: 'an effect or a Todo; all unless set', optional: true }],
    run: (session, input: { id?: string }) => readBackEffects(session, input),
    text: rows,
  }),
];
