// A maintainer's week in a few seconds: node examples/week.mjs
// A scripted agent edits real code in a scratch clone, and the clock jumps whenever the runner sleeps.
// The maintainer answers one question after 29 hours, and merges branches. There is no GitHub and no model.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as loopx from 'git-loopx';

const CONFIG = `
checks:
  test: { run: node --check format.js }
before_turn: { use: git }
publish: { use: git }
notify:
  pager: { run: "node -e \\"fs.appendFileSync('../pager.log', fs.readFileSync(0))\\"" }
`;

const PLAN = `
goal:
  id: json
  objective: Add JSON output
  done_when: merged
  checks: [test]
  acceptance: [{ text: The code parses, check: test }]
todos:
  - { id: format, title: Add the formatter }
  - { id: errors, title: Format errors, depends_on: [format] }
gates:
  - { id: name, question: What is the error field called?, options: [code, error_code], blocks: [errors] }
`;

const root = mkdtempSync(join(tmpdir(), 'loopx-week-'));
const [mine, theirs] = [join(root, 'maintainer'), join(root, 'runner')];
// Its agent is this very script, so it needs no sandbox, and nothing has to be installed for one.
const env = {
  LOOPX_SANDBOX: 'off',
  PATH: process.env.PATH,
  SystemRoot: process.env.SystemRoot,
  HOME: root,
  GIT_CONFIG_NOSYSTEM: '1',
};
const git = (cwd, ...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
const began = Date.now();
let now = began;
const clock = () => new Date(now).toISOString();
const hours = () => (now - began) / 3_600_000;
const say = (who, text) => console.log(`hour ${hours().toFixed(0).padStart(2)}  ${who.padEnd(10)}  ${text}`);

writeFileSync(join(root, '.gitconfig'), '[user]\nname = maintainer\nemail = maintainer@example.com\n');
git(root, 'init', '--bare', '--initial-branch=main', 'remote.git');
git(root, 'clone', 'remote.git', mine);
mkdirSync(join(mine, '.loopx'));
writeFileSync(join(mine, '.loopx/config.yaml'), CONFIG);
git(mine, 'add', '-A');
git(mine, 'commit', '-m', 'Start');
git(mine, 'push', 'origin', 'HEAD:main');
git(root, 'clone', 'remote.git', theirs);

await loopx.init(await loopx.open({ cwd: mine, env, clock }));
const maintainer = await loopx.open({ cwd: mine, env, clock, as_person: true });
await loopx.applyPlan(maintainer, { text: PLAN });
const builder = await loopx.open({
  cwd: theirs,
  env,
  clock,
  goal_id: 'json',
  agent_id: 'builder',
  host_surface: 'shell',
});
await loopx.startGoal(builder);

let calls = 0;
async function agent({ packet, env: turn }) {
  if (turn.LOOPX_TURN_KIND === 'audit') {
    writeFileSync(turn.LOOPX_RESULT_FILE, 'findings: [{ item: request, met: true, saw: format.js prints JSON }]');
    return { ok: true };
  }
  const field = /answered "(\w+)"/.exec(packet)?.[1];
  const body = field ? `{ ${field}: value.code, ...value }` : 'value';
  // Its first try does not parse, and it says that all is well.
  const code = `exports.format = (value) => JSON.stringify(${body}${++calls === 1 ? '' : ');'}\n`;
  writeFileSync(join(theirs, 'format.js'), code);
  return { ok: true, summary: 'Done, and all tests pass.' };
}

const handled = new Set();
/** The maintainer knows only what the pager has told them. */
async function sleep(ms) {
  now += ms;
  const log = join(root, 'pager.log');
  const pages = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : [];
  for (const { key, kind, id } of pages) {
    if (handled.has(key) || (kind === 'gate' && hours() < 29)) continue;
    handled.add(key);
    if (kind === 'gate') await loopx.answerGate(maintainer, { id, choice: 'code' });
    else {
      git(mine, 'pull', '--no-rebase', '--no-edit', 'origin', `loopx/work/json/${id}`);
      git(mine, 'push', 'origin', 'HEAD:main');
    }
    say('maintainer', kind === 'gate' ? `answers Gate ${id}` : `merges ${id}`);
  }
}

function on_event({ kind, text, report }) {
  if (kind === 'notice') say('runner', text);
  if (kind === 'ended') say('runner', `${report.turn.todo ?? 'audit'}: ${report.failure?.message ?? report.outcome}`);
}

try {
  const { stopped, spent } = await loopx.runLoop(builder, { agent, sleep, on_event, poll: '1h', max_time: '7d' });
  console.log(`The Goal is ${stopped}. The agent ran ${calls} times, and ${spent} turns were spent.`);
} finally {
  rmSync(root, { recursive: true, force: true });
}
