import type { Answer } from '../../core/model.ts';
import { shellWord } from '../../core/text.ts';
import type { BoardGate } from '../../reports/goal-detail.ts';
import type { BoardGoal, View } from '../view.ts';
import { html, link } from './html.ts';
import { actForm, ago, card, command, elementId, list, tag } from './parts.ts';

/** The note is a text area, so that Enter in it chooses no answer. */
export const answerForm = (
  fields: { act: string; goal: string; id: string; seen: string },
  { choices = [], takes_instead }: Partial<Pick<BoardGate, 'choices' | 'takes_instead'>>,
) =>
  actForm(
    fields,
    html`<textarea name="note" rows="1" aria-label="Note" placeholder="A note for the agents${takes_instead ? ', or what to do instead' : ''}"></textarea>
    <p class="buttons">${choices.map((choice) => html`<button name="choice" value="${choice}" class="${choice === 'reject' ? 'reject' : 'primary'}">${choice}</button>`)}
    ${takes_instead && html`<button name="redirect" value="yes" title="Reject, and have what you wrote done in its place">do this instead</button>`}</p>`,
  );

const answerLine = ({ choice, note, instead, by, at, url }: Answer, now: string, isReplaced = false) =>
  html`<p>${tag(choice, isReplaced ? 'replaced' : choice === 'reject' ? 'bad' : 'good')}
    <span class="soft">${isReplaced && 'replaced; '}${link(by, url)}, ${ago(at, now)}</span></p>
    ${instead && html`<p class="text quote"><b>Instead:</b> ${instead}</p>`}
    ${note && html`<p class="text quote">${note}</p>`}`;

function correction({ state, readOnly }: View, { goal }: BoardGoal, gate: BoardGate) {
  const { id, seen, choices } = gate;
  if (goal.status === 'closed' || state.github_only) return undefined;
  const commands = choices.map((each) => `loopx gate answer ${id} ${shellWord(each)} --replace --goal-id ${goal.id}`);
  return html`<details id="${elementId(goal.id, 'correct', id)}"><summary>Correct this answer</summary>
    ${readOnly ? commands.map(command) : answerForm({ act: 'correct', goal: goal.id, id, seen }, gate)}</details>`;
}

/** The Gates that are answered or withdrawn, with every answer that they have had. */
export function decisions(view: View, goal: BoardGoal, gates = goal.gates) {
  const { now } = view.state;
  const endOf = (gate: BoardGate) => gate.answer?.at ?? gate.withdrawn_at ?? '';
  const items = gates.filter(({ status }) => status !== 'open').sort((a, b) => endOf(b).localeCompare(endOf(a)));
  const row = (gate: BoardGate) =>
    html`<li id="${elementId(goal.goal.id, 'decision', gate.id)}"><p class="text"><code>${gate.id}</code> ${gate.question}</p>
      ${gate.answer ? answerLine(gate.answer, now) : html`<p>${tag('withdrawn')}</p>`}
      ${gate.replaced?.toReversed().map((answer) => answerLine(answer, now, true))}
      ${gate.answer && correction(view, goal, gate)}</li>`;
  return items.length > 0 && card('decisions', 'Decisions', list(view, { name: 'decisions', items, first: 5, row }));
}
