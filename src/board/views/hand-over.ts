/** The hand-over, in the same words as everywhere. Here its Todos, files and lines are links. */

import type { Section } from '../../core/hand-over/fit.ts';
import type { HandOver } from '../../core/hand-over/hand-over.ts';
import { testsIn } from '../../core/proof/added-tests.ts';
import { routeHash } from '../route.ts';
import type { BoardGoal, View } from '../view.ts';
import { type HtmlPart, html, link } from './html.ts';
import { bullets, command, tag } from './parts.ts';

/** Words in a section, and the page that they lead to. */
type Links = Map<string, string>;

function linksIn({ name }: Section, { goal: { id: goal }, progress, todos }: BoardGoal, hasDiff: boolean): Links {
  if (name === 'changed_tests' || name === 'changed_new_tests')
    return new Map(
      todos.flatMap(({ id: todo, status, check_changes = [] }) =>
        (status === 'done' ? check_changes : [])
          .flatMap((change) => testsIn(change, {}))
          .map(({ title }) => [title, routeHash({ goal, todo })] as const),
      ),
    );
  if (name !== 'read_first') return new Map(todos.map(({ id, title }) => [title, routeHash({ goal, todo: id })]));
  const files = (progress.change?.largest ?? []).map(
    ({ path }) => [path, routeHash({ goal, changes: 'file', file: path })] as const,
  );
  const lines = todos.flatMap(({ id: todo, status, broken_lines }) =>
    (status === 'done' ? (broken_lines?.unnoticed ?? []) : []).map(
      ({ file, line }) => [`${file}:${line}`, routeHash({ goal, todo, file, line: String(line) })] as const,
    ),
  );
  return new Map([...(hasDiff ? files : []), ...lines]);
}

const VERDICTS = /(NOT VERIFIED|(?<=": )not met)/;

const withVerdicts = (text: string) =>
  text.split(VERDICTS).map((part, index) => (index % 2 ? html`<b class="bad">${part}</b>` : part));

function withLinks(line: string, links: Links): HtmlPart {
  const names = [...links.keys()].filter((name) => line.includes(name)).sort((a, b) => b.length - a.length);
  if (names.length === 0) return withVerdicts(line);
  const anyName = names.map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|');
  // A line's number may be followed by those of the lines near it.
  const parts = line.split(new RegExp(`(?<=^|"|[;:,] |, in )(${anyName})((?:[-,]\\d+)*)(?=$|[",;]| \\(| and \\d)`));
  return parts.map((part, index) =>
    index % 3 === 1
      ? html`<a href="${links.get(part)}">${part}${parts[index + 1]}</a>`
      : index % 3 === 0 && withVerdicts(part),
  );
}

function drawSection(section: Section, { goal, isLive = false }: Partial<View>) {
  const { name, title, lines, command: line } = section;
  const links = goal ? linksIn(section, goal, isLive) : new Map();
  const tone = name === 'unproved' || name === 'changed_tests' ? 'person' : '';
  return html`<div class="part ${name} ${tone}"><h4>${title}</h4>${bullets(lines.map((each) => withLinks(each, links)))}
    ${line && html`<p>${command(line)}</p>`}</div>`;
}

function waysOn({ goal: { id: goal }, progress, pulls }: BoardGoal) {
  const pr = progress.handover?.pr;
  return html`<p class="buttons"><a class="button primary" href="${routeHash({ goal, changes: 'file' })}">Read the diff</a>
    <a class="button" href="${routeHash({ goal, changes: 'todo' })}">Go through it by Todo</a>
    ${pr && link(`PR #${pr}`, pulls[pr]?.url)}</p>`;
}

/** Without a view, it has no links. */
export function handOverCard({ verified, headline, sections, spent, next }: HandOver, view: Partial<View> = {}) {
  const { goal, isLive, run } = view;
  const isUpToRun = run?.goals.some(
    ({ goal_id, next_actor }) => goal_id === goal?.goal.id && next_actor.kind === 'agent',
  );
  return html`<section class="card" id="hand-over"><div class="verdict ${verified ? 'good' : 'person'}"><div>
    <h3>Hand-over ${verified ? tag('verified', 'good') : tag('not verified', 'person')}</h3>
    <p class="headline">${headline}</p></div>${goal && isLive && waysOn(goal)}</div>
    <div class="parts">${sections.map((section) => drawSection(section, view))}</div>
    <div class="next"><p class="soft">Spent: ${spent}</p>
    ${next && html`<p><b>Next:</b> ${next.what}</p>${(next.merges || !isUpToRun) && html`<p>${command(next.command)}</p>`}`}</div></section>`;
}
