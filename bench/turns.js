// How many turns a night takes with an agent that is always right, and what loopx spends beside them.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { env, folder, git, loopx, median, ms } from './measure.js';

const INTO = 'loopx/goal/bench';
const OWN_FILE = 'echo done > "$id.txt"';

/** It says in its log that it was called, since in the sandbox it can write nowhere else. */
const agentThat = (work) => `id=$LOOPX_TODO_ID; [ -n "$id" ] || exit 0
echo "called for $id"
case $id in repair-*) rm broken ;; *) ${work} ;; esac`;

function project(name, { todos, files = {}, check = 'true', sandbox }) {
  const [base, cwd, remote] = [folder(name), folder(`${name}/clone`), join(folder(name), 'remote.git')];
  git(base, ['init', '--bare', remote]);
  git(base, ['clone', remote, cwd]);
  folder(`${name}/clone/.loopx`);
  const config = JSON.stringify({ checks: { test: { run: check } }, sandbox });
  for (const [path, text] of Object.entries({ ...files, '.loopx/config.yaml': config }))
    writeFileSync(join(cwd, path), text);
  for (const step of ['add -A', 'commit -m Start', 'push -u origin HEAD']) git(cwd, step.split(' '));
  const plan = {
    goal: { id: 'bench', objective: 'Measure', quota: { slots: 1000, window: '24h' } },
    todos: Array.from({ length: todos }, (_, n) => ({ id: `t${n}`, title: `Todo ${n}` })),
  };
  writeFileSync(join(base, 'plan.json'), JSON.stringify(plan));
  const words = (jobs, mode, work) =>
    loopx('run', '--plan', join(base, 'plan.json'), '-j', `${jobs}`, '--sandbox', mode, '--until-idle').concat(
      '--',
      'sh',
      '-c',
      agentThat(work),
    );
  return { base, cwd, remote, todos, words };
}

/** Runs the night, in which every Todo must land. Gives the turns on them, and how long each waited to land. */
async function night({ cwd, todos, words }, { jobs, mode = 'off', work = OWN_FILE, onStart }) {
  const [command, ...args] = words(jobs, mode, work);
  const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const [ready, waits, lines] = [new Map(), [], []];
  createInterface(child.stderr).on('line', (line) => {
    lines.push(line);
    if (line.includes(' t0: started')) onStart = void onStart?.();
    const [, ids, what] = /^\S+ (t\d.*?): (ready|landed)/.exec(line) ?? [];
    for (const id of ids?.split(', ') ?? [])
      if (what === 'ready') ready.set(id, performance.now());
      else waits.push(performance.now() - ready.get(id));
  });
  await once(child, 'close');
  const said = lines.join('\n');
  if (waits.length !== todos) throw new Error(`${waits.length} of ${todos} Todos landed:\n${said}`);
  const logs = /^Each turn's log is in (.+)$/m.exec(said)[1];
  const turns = readdirSync(logs).filter((log) =>
    /^called for t\d/m.test(readFileSync(join(logs, log), 'utf8')),
  ).length;
  return { turns, waits: waits.sort((a, b) => a - b), said };
}

const turnsRow = (work, todos, turns, most) => ({
  work: `turns for each landed Todo: ${work}`,
  measured: `${(turns / todos).toFixed(2)} (${turns} for ${todos})`,
  target: `${most} turns`,
  ok: turns <= most,
});

/** The audit is a turn too, so it has one of those that the target allows. */
async function sharedFile(work, { file, text, edit, most }) {
  const made = project(file, { todos: 24, files: { [file]: text } });
  const { turns } = await night(made, { jobs: 8, work: `sleep 1; ${edit}` });
  const words = git(made.remote, ['show', `${INTO}:${file}`]).match(/\bt\d+\b|^[<=>]{7}/gm);
  if (words.length !== 24 || new Set(words).size !== 24) throw new Error(`${file} holds ${words}`);
  return turnsRow(`24 Todos on 8 jobs, ${work}`, 24, turns, most - 1);
}

const changelog = () =>
  sharedFile('that all add to one changelog', {
    file: 'CHANGELOG.md',
    text: '# Changes\n\n',
    edit: `${OWN_FILE}; echo "- $id" >> CHANGELOG.md`,
    most: 26,
  });

const oneLine = () =>
  sharedFile('that all edit one line of code', {
    file: 'names.js',
    text: '\n',
    edit: `echo $({ grep -v '^[<=>]' names.js; echo $id; } | tr ' ' '\\n' | sort -u) > names.js`,
    most: 52,
  });

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Each gives a project, what to do when its first turn starts, and words by which the run shows that it met the trouble. */
const TROUBLES = {
  async 'a check on a fixed port'(name, mode) {
    const listen = `const s = net.createServer().listen(${await freePort()}, "127.0.0.1"); setTimeout(() => s.close(), 1000)`;
    return {
      made: project(name, { todos: 8, check: `node -e '${listen}'` }),
      sign: mode === 'off' ? 'runs alone' : '',
    };
  },
  'a check that fails every fourth time'(name) {
    const shared = folder(`${name}-count`);
    const check = `echo >> ${shared}/runs; [ $(($(wc -l < ${shared}/runs) % 4)) != 0 ]`;
    return { made: project(name, { todos: 8, check, sandbox: { write: [shared] } }), sign: 'No agent|no agent' };
  },
  "a person's red commit"(name) {
    const made = project(name, { todos: 8, check: 'test ! -e broken' });
    const onStart = () => {
      git(made.base, ['clone', '--branch', INTO, made.remote, 'person']);
      writeFileSync(join(made.base, 'person/broken'), '');
      for (const step of ['add -A', 'commit -m Oops', 'push']) git(join(made.base, 'person'), step.split(' '));
    };
    return { made, onStart, sign: 'fails by itself' };
  },
  'refused pushes'(name) {
    const made = project(name, { todos: 8 });
    // A refused push that carried several turns is made again for each, so one refusal might reach no turn.
    const hook = `#!/bin/sh
case $1 in */work/*/t0) kind=work ;; */goal/*) kind=goal ;; *) exit 0 ;; esac
[ -e begun ] && echo >> $kind && [ $(wc -l < $kind) -le 2 ] && exit 1; exit 0`;
    writeFileSync(join(made.remote, 'hooks/update'), hook, { mode: 0o755 });
    return { made, onStart: () => writeFileSync(join(made.remote, 'begun'), ''), sign: 'refused to move' };
  },
};

async function troubles() {
  const rows = [];
  for (const [index, [trouble, prepare]] of Object.entries(TROUBLES).entries())
    for (const mode of ['off', 'on']) {
      const { made, onStart, sign } = await prepare(`trouble-${index}-${mode}`, mode);
      const { turns, said } = await night(made, { jobs: 4, mode, onStart, work: `sleep 1; ${OWN_FILE}` });
      if (!new RegExp(sign).test(said)) throw new Error(`The run never met ${trouble}:\n${said}`);
      rows.push(turnsRow(`8 Todos on 4 jobs with ${trouble}, sandbox ${mode}`, 8, turns, 8));
    }
  return rows;
}

async function quickAgents() {
  const { waits } = await night(project('quick', { todos: 64, check: 'sleep 1' }), { jobs: 16 });
  const most = waits[Math.ceil(waits.length * 0.95) - 1];
  return {
    work: 'run: 64 Todos on 16 quick agents and a check of 1 s, from ready to landed for 95% of Todos',
    measured: `${ms(most)}; the median is ${ms(median(waits))}`,
    target: '10 s',
    ok: most <= 10_000,
  };
}

/** The CPU time of loopx's own process, less that of a run whose agent is silent. */
function output() {
  const lines = 2_000_000;
  const cpuSeconds = (name, work) => {
    const { base, cwd, words } = project(name, { todos: 1 });
    const [probe, report] = [join(base, 'probe.cjs'), join(base, 'cpu')];
    const write = `require('node:fs').writeFileSync(${JSON.stringify(report)}, JSON.stringify(process.cpuUsage()))`;
    writeFileSync(probe, `process.on('exit', () => ${write});`);
    const [node, ...args] = words(1, 'off', `${OWN_FILE}; ${work}`);
    execFileSync('sh', ['-c', '"$@"; [ $? = 10 ]', 'sh', node, '-r', probe, ...args], { cwd, env, stdio: 'ignore' });
    const { user, system } = JSON.parse(readFileSync(report, 'utf8'));
    return (user + system) / 1e6;
  };
  cpuSeconds('warm', 'true');
  const loud = `awk 'BEGIN { for (n = 0; n < ${lines}; n++) { printf "%09d\\n", n; fflush() } }'`;
  const each = (cpuSeconds('loud', loud) - cpuSeconds('silent', 'true')) / ((lines * 10) / 2 ** 20);
  return {
    work: "run: CPU for each MB of an agent's output, written one line of 10 bytes at a time",
    measured: ms(each * 1000),
    target: '40 ms',
    ok: each <= 0.04,
  };
}

const PARTS = { changelog, 'one-line': oneLine, troubles, quick: quickAgents, output };

/** LOOPX_BENCH names some of the parts, separated by commas. */
export default async function measureTurns() {
  const rows = [];
  for (const name of process.env.LOOPX_BENCH?.split(',') ?? Object.keys(PARTS)) rows.push(await PARTS[name]());
  return rows.flat();
}
