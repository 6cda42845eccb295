import type { Answer } from '../../core/model.ts';
import { shellWord } from '../../core/text.ts';
import type { BoardGate } from '../../reports/goal-detail.ts';
import type { BoardGoal, View } from '../view.ts';
import { type HtmlPart, html, link } from './html.ts';
import { type ActFields, actForm, ago, card, command, elementId, list, tag } from './parts.ts';
import { drawPatch } from './patch.ts';

interface Answering extends Partial<Pick<BoardGate, 'choices' | 'takes_instead'>> {
  /** The words of the answer that is being corrected. */
  words?: string;
  isAboutPlan?: boolean;
}

/** The note is a text area, so that Enter in it chooses no answer. */
export function answerForm(fields: ActFields, { choices = [], takes_instead, words, isAboutPlan }: Answering) {
  const button = (choice: string) =>
    html`<button name="choice" value="${choice}" class="${choice === 'reject' ? 'reject' : 'primary'}">${choice}${isAboutPlan && ' the plan'}</button>`;
  return actForm(
    fields,
    html`<textarea name="note" rows="1" aria-label="Note" placeholder="A note for the agents${takes_instead ? ', or what to do instead' : ''}">${words}</textarea>
    <p class="buttons">${choices.map(button)}
    ${takes_instead && html`<button name="redirect" value="yes" title="Reject, and have what you wrote done in its place">do this instead</button>`}</p>`,
  );
}

/** Its first line leads. A question about a changed check ends with the diff. */
export function questionText(question: string, fold = (rest: HtmlPart) => rest) {
  const [words = '', ...files] = question.split(/\n+(?=diff --git )/);
  const [first, ...lines] = words.split('\n');
  const rest = lines.join('\n').trim();
  const more = [rest && html`<p class="text">${rest}</p>`, files.length > 0 && drawPatch(files.join('\n'))];
  return html`<p class="question text">${first}</p>${more.some(Boolean) && fold(more)}`;
}

const answerLine = ({ choice, note, instead, by, at, url }: Answer, now: string, isReplaced = false) =>
  html`<p>${tag(choice, isReplaced ? 'replaced' : choice === 'reject' ? 'bad' : 'good')}
    <span class="soft">${isReplaced && 'replaced; '}${link(by, url)}, ${ago(at, now)}</span></p>
    ${instead && html`<p class="text quote"><b>Instead:</b> ${instead}</p>`}
    ${note && html`<p class="text quote">${note}</p>`}`;

function correction({ state, readOnly }: View, { goal }: BoardGoal, gate: BoardGate) {
  const { id, seen, choices, answer } = gate;
  const words = [answer?.instead, answer?.note].filter(Boolean).join('\n');
  if (goal.status === 'closed' || state.github_only) return undefined;
  const commands = choices.map((each) => `loopx gate answer ${id} ${shellWord(each)} --replace --goal-id ${goal.id}`);
  return html`<details id="${elementId(goal.id, 'correct', id)}"><summary>Correct this answer</summary>
    ${readOnly ? commands.map(command) : answerForm({ act: 'correct', goal: goal.id, id, seen }, { ...gate, words })}</details>`;
}

/** The Gates that are answered or withdrawn, with every answer that they have had. */
export function decisions(view: View, goal: BoardGoal, gates = goal.gates) {
  const { now } = view.state;
  const endOf = (gate: BoardGate) => gate.answer?.at ?? gate.withdrawn_at ?? '';
  const items = gates.filter(({ status }) => status !== 'open').sort((a, b) => endOf(b).localeCompare(endOf(a)));
  const foldedIn = (gate: BoardGate) => (rest: HtmlPart) =>
    html`<details id="${elementId(goal.goal.id, 'question', gate.id)}"><summary>The rest of the question</summary>${rest}</details>`;
  const row = (gate: BoardGate) =>
    html`<li id="${elementId(goal.goal.id, 'decision', gate.id)}"><div class="wording">${questionText(gate.question, foldedIn(gate))}</div><p class="soft">Gate <code>${gate.id}</code></p>
      ${gate.answer ? answerLine(gate.answer, now) : html`<p>${tag('withdrawn')}</p>`}
      ${gate.replaced?.toReversed().map((answer) => answerLine(answer, now, true))}
      ${gate.answer && correction(view, goal, gate)}</li>`;
  return items.length > 0 && card('decisions', 'Decisions', list(view, { name: 'decisions', items, first: 5, row }));
}
