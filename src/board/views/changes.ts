/** A Goal's diff, by file or by Todo, and the diff on a Todo's page. The server draws the lines, in code/. */

import { unnoticedIn } from '../../core/proof/proof.ts';
import { plural } from '../../core/text.ts';
import type { TodoView } from '../../core/todo/view.ts';
import type { Mark } from '../../reports/code/unnoticed.ts';
import { routeHash } from '../route.ts';
import { type BoardGoal, canSteer, type ShownDiff, type ShownFile, type View } from '../view.ts';
import { checkChanges } from './check-changes.ts';
import { type HtmlPart, html, Markup } from './html.ts';
import {
  addressWith,
  card,
  command,
  count,
  elementId,
  linesChanged,
  list,
  moreLink,
  rowsOf,
  tag,
  todoLink,
  withCode,
} from './parts.ts';
import { proofOf } from './proof.ts';
import { takeOut } from './steering.ts';
import { proofTags, stateTag } from './todos.ts';

const LINE_PX = 20;
const FIRST = { files: 300, todos: 20, marks: 8 };

/** Those whose code is on the Goal's branch or on its way there, in the order of their landing. */
const todosWithCode = ({ todos }: BoardGoal) =>
  todos
    .filter(({ code, status }) => code && status !== 'dropped' && status !== 'superseded')
    .reverse()
    .sort((a, b) => Number(!a.finished_at) - Number(!b.finished_at));

/** The Todos whose diffs a page shows. */
export function shownTodos(view: View, goal: BoardGoal): TodoView[] {
  if (view.route.todo) return goal.todos.filter(({ id }) => id === view.route.todo);
  return view.route.changes === 'todo' ? todosWithCode(goal).slice(0, rowsOf(view, 'work', FIRST.todos)) : [];
}

/** A file with a mark is never left out. */
export function shownFiles(view: View, { files }: ShownDiff): ShownFile[] {
  const most = rowsOf(view, 'files', FIRST.files);
  return files.filter(({ marks }, index) => index < most || marks.length > 0);
}

const isAbsent = (mode: string) => /^0+$/.test(mode);

const KINDS_BY_MODE: Record<string, string> = { 100755: 'executable', 120000: 'link', 160000: 'submodule' };

function fileTags({ oldMode, mode, marks }: ShownFile) {
  const kind = KINDS_BY_MODE[mode] ?? (oldMode !== mode && !isAbsent(oldMode) && !isAbsent(mode) && 'plain file');
  return [
    isAbsent(oldMode) && tag('new', 'good'),
    isAbsent(mode) && tag('deleted', 'bad'),
    kind && tag(oldMode === mode || isAbsent(oldMode) ? kind : `now: ${kind}`, 'outside'),
    marks.length > 0 && tag(`${marks.length} unnoticed`, 'person'),
  ];
}

function linesOf({ id, lines, comes, isBinary, added, removed }: ShownFile) {
  if (lines) return new Markup(lines);
  const size = added + removed;
  const note = (text: HtmlPart) => html`<p class="aside">${text}</p>`;
  if (isBinary) return note('It is binary or larger than 1 MB, so its lines are not shown.');
  if (!comes)
    return note(size ? `Its ${count(size)} changed lines are too many to show here.` : 'No line has changed.');
  const button = html`<button type="button" data-lines="${id}">Show its ${count(size)} changed lines</button>`;
  // The page's policy allows no style on an element, so an empty picture holds the room for the lines.
  const room = html`<svg width="1" height="${Math.max(size - 1, 0) * LINE_PX}" aria-hidden="true"></svg>`;
  const comesNext = comes !== 'on_request' && html`data-next="${size}"`;
  return html`<div class="lines" id="${id}" ${comesNext}>${note(comesNext ? 'Loading…' : button)}${comesNext && room}</div>`;
}

/** A page would show a line break or a tab in a file's name as a space. */
const nameOf = (path: string) => path.replace(/[\t\n]/g, '\ufffd');

function fileSection(file: ShownFile) {
  const { id, path, oldPath, oldMode, mode, comes } = file;
  const hasMore = comes && !isAbsent(oldMode) && !isAbsent(mode);
  return html`<details class="file" id="${id}_file" data-path="${path}" data-old-path="${oldPath ?? path}" open>
    <summary><span class="path">${oldPath && html`<span class="soft">${nameOf(oldPath)} → </span>`}${nameOf(path)}</span>${fileTags(file)}${!file.isBinary && linesChanged(file)}</summary>
    ${linesOf(file)}${hasMore && html`<p class="whole"><button type="button" data-lines="${id}" data-whole>Show the whole file</button></p>`}</details>`;
}

function drawDiff(view: View, diff: ShownDiff) {
  const { what, versions, files, command: line } = diff;
  const shown = shownFiles(view, diff);
  return html`<div class="diff" data-from="${versions?.from}" data-to="${versions?.to}">
    <p class="soft">${what} ${versions && files.length === 0 && 'No file has changed.'} ${line && command(line)}</p>
    ${shown.map(fileSection)}${moreLink(view, 'files', shown.length, files.length)}</div>`;
}

function markRow(view: View, goal: BoardGoal, { file, line, change, todo, isGone }: Mark) {
  const place = html`<code>${file}:${line}</code>`;
  const address = addressWith(view, { file, line: String(line) });
  return html`<li>${isGone || !view.code ? place : html`<a href="${address}">${place}</a>`} ${withCode(change)}
    <span class="soft">${!view.route.todo && html`· Todo ${todoLink(goal.goal.id, todo)}`} ${isGone && '(that line has changed since, so this diff does not mark it)'}</span></li>`;
}

function marksCard(view: View, goal: BoardGoal, diffs: Pick<ShownDiff, 'marks'>[]) {
  const items = diffs.flatMap(({ marks }) => marks);
  const rows = list(view, { name: 'marks', items, first: FIRST.marks, row: (mark) => markRow(view, goal, mark) });
  const content = html`<p class="soft">loopx made each of these changes in a scratch copy, and no test failed.</p>${rows}`;
  return items.length > 0 && card('marks', `${plural(items.length, 'line')} that no test noticed`, content, 'person');
}

const hint = (view: View) =>
  canSteer(view) && html`<p class="soft">Click a line's number to steer about that line.</p>`;

/** The page of a board that has stopped keeps the diff that it has, in place of this. */
const withoutCode = (id: string, marks?: HtmlPart) =>
  html`<section id="${id}" data-absent>${marks}<p class="card soft">The diff is not on this page. <code>loopx board</code> shows it.</p></section>`;

export function todoDiff(view: View, goal: BoardGoal, todo: TodoView) {
  const [id, diffs] = [elementId(goal.goal.id, 'code', todo.id), view.code?.todos.get(todo.id)?.diffs];
  if (!diffs) {
    const marks = unnoticedIn(todo).map((line) => ({ ...line, todo: todo.id }));
    return todo.code && withoutCode(id, marksCard(view, goal, [{ marks }]));
  }
  const content = html`${marksCard(view, goal, diffs)}${diffs.map((diff) => drawDiff(view, diff))}`;
  return (
    diffs.length > 0 &&
    html`<section id="${id}"><div class="ends"><h2>Its changes</h2>${hint(view)}</div>${content}</section>`
  );
}

function fileLink(view: View, file: ShownFile) {
  const { path, marks } = file;
  const cut = path.lastIndexOf('/') + 1;
  return html`<li><a href="${addressWith(view, { file: path })}"><span><span class="soft">${nameOf(path.slice(0, cut))}</span>${nameOf(path.slice(cut))}</span>
    ${marks.length > 0 && html`<span class="count person" title="Lines that no test noticed">${marks.length}</span>`}${!file.isBinary && linesChanged(file)}</a></li>`;
}

const withIndex = (label: string, rows: Markup[], content: HtmlPart) =>
  html`<div class="with-index">${rows.length > 0 && html`<nav class="index" id="${elementId('index', label)}" aria-label="${label}"><ul>${rows}</ul></nav>`}<div>${content}</div></div>`;

function byFile(view: View, goal: BoardGoal, diff: ShownDiff) {
  const rows = shownFiles(view, diff).map((file) => fileLink(view, file));
  return withIndex('Files', rows, [marksCard(view, goal, [diff]), drawDiff(view, diff)]);
}

const workId = ({ goal }: BoardGoal, { id }: TodoView) => elementId(goal.id, 'work', id);

function todoSection(view: View, goal: BoardGoal, todo: TodoView) {
  const { id, title, summary, status } = todo;
  return html`<section class="work" id="${workId(goal, todo)}"><div class="card">
    <h3 class="title">${todoLink(goal.goal.id, id, title)} ${status !== 'done' && stateTag(todo)} ${proofTags(todo)}</h3>
    ${summary && html`<p class="text">${summary}</p>`}${proofOf(todo)}${takeOut(view, goal, id)}</div>
    ${checkChanges(view, goal, todo)}${view.code?.todos.get(id)?.diffs.map((diff) => drawDiff(view, diff))}</section>`;
}

function byTodo(view: View, goal: BoardGoal) {
  const todos = shownTodos(view, goal);
  const row = (todo: TodoView) =>
    html`<li><a href="${addressWith(view, { at: workId(goal, todo) })}"><span>${todo.title}<br>${proofTags(todo)}</span></a></li>`;
  return withIndex('Todos', todos.map(row), [
    todos.length === 0 && html`<p class="card soft">No Todo has code yet.</p>`,
    todos.map((todo) => todoSection(view, goal, todo)),
    moreLink(view, 'work', todos.length, todosWithCode(goal).length),
  ]);
}

export function changesPage(view: View, goal: BoardGoal) {
  const { code, route } = view;
  const way = route.changes === 'todo' ? 'todo' : 'file';
  const id = elementId(goal.goal.id, 'changes', way);
  if (!code) return withoutCode(id);
  const choice = (changes: string, words: string) =>
    html`<a href="${routeHash({ goal: goal.goal.id, changes })}" aria-current="${String(way === changes)}">${words}</a>`;
  const files = code.whole?.files ?? [];
  const total = (lines: 'added' | 'removed') => files.reduce((sum, file) => sum + file[lines], 0);
  const size =
    files.length > 0 &&
    html`<span class="soft">${plural(files.length, 'file')} ${linesChanged({ added: total('added'), removed: total('removed') })}</span>`;
  return html`<section id="${id}"><div class="ends"><p class="filter">${choice('file', 'By file')}${choice('todo', 'By Todo')}${size}</p>${hint(view)}</div>
    ${code.whole ? byFile(view, goal, code.whole) : byTodo(view, goal)}</section>`;
}
