/** `/loopx steer` and `/loopx revert`. Each returns the Markdown of its reply. */

import type { Draft } from '../../core/draft.ts';
import { mayAnswer } from '../../core/gate/authority.ts';
import type { GoalState } from '../../core/model.ts';
import { redacted } from '../../core/secrets.ts';
import { revertTodo } from '../../core/steering/revert.ts';
import { steer } from '../../core/steering/steer.ts';
import { findTodo } from '../../core/todo/find.ts';
import { code, paragraphs, quote } from '../../render/markdown.ts';
import { decline, type Request } from './answers.ts';
import { todoName } from './texts.ts';

const isMaintainer = ({ comment, role }: Request) => mayAnswer(['maintainer'], comment.author, role);

export function steerByComment(tx: Draft, g: GoalState, request: Request, typed: string): string {
  if (!typed.trim()) throw decline(`Say what you want: ${code('/loopx steer TEXT')}`);
  const adds_only = isMaintainer(request) ? undefined : true;
  const { text } = steer(tx, g, { text: redacted(typed), quoted: true, url: request.comment.url, adds_only });
  return paragraphs(
    `Goal ${code(g.goal.id)} has this request. A planner reads it next, and until then no work starts or lands.`,
    quote(text),
    adds_only && 'Only a maintainer can take work or acceptance items away, so it can only add work.',
  );
}

export function revertByComment(tx: Draft, g: GoalState, request: Request, typed: string): string {
  if (!isMaintainer(request)) throw decline(`${code('/loopx revert')} needs a maintainer.`);
  const [, id, reason = ''] = /^[\s`"'*]*([\w-]+)[`"'*.,:;]*\s*(.*)$/s.exec(typed) ?? [];
  if (!id) throw decline(`Name the Todo: ${code('/loopx revert TODO')}`);
  const from = { reason: redacted(reason), quoted: true, url: request.comment.url };
  const names = revertTodo(tx, g, findTodo(tx, g, id), from).map((each) => todoName(findTodo(tx, g, each)));
  return `This work is being taken out of ${code(g.goal.into ?? '')}, and the rest is then checked again: ${names.slice(0, 20).join('; ')}`;
}
