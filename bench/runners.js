// `loopx run` beside two other runners of coding agents, where they are installed. Set BENCH_RUNNERS to a folder in which
// "npm install --ignore-scripts ralphy-cli@4.7.2 ralph-tui@0.11.0 bun" has run. It needs Linux on x64: all three get a
// scratch home, an environment of their own, and by `unshare` no network. A script stands in for `claude`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { env, folder, git, loopx, median, ms } from './measure.js';

const [TASKS, JOBS, SECONDS] = [12, 4, 5];
const ROUNDS = Number(process.env.LOOPX_BENCH_ROUNDS ?? 3);

const AGENT = `#!/bin/sh
[ "$1" = --version ] && echo '2.1.0 (Claude Code)' && exit
[ "$LOOPX_TURN_KIND" = audit ] && exit
sleep ${SECONDS}
echo done > "work-$$.txt"
[ -z "$AGENT_COMMITS" ] || { git add "work-$$.txt" && git commit -qm 'Do the task'; }
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"<promise>COMPLETE</promise>"}]}}'
echo '{"type":"result","subtype":"success","result":"<promise>COMPLETE</promise>","usage":{"input_tokens":1,"output_tokens":1}}'
`;

const tasks = (make) => Array.from({ length: TASKS }, (_, n) => make(`t${n}`, `Task ${n}`));

/** Each runner's plan, and its command. Only loopx runs a check, keeps records and pushes. */
const runnersIn = (modules, agent) => ({
  loopx: {
    plan: { goal: { id: 'bench', objective: 'Measure' }, todos: tasks((id, title) => ({ id, title })) },
    words: loopx(
      ...`run --plan plan.json -j ${JOBS} --into main --test true --sandbox off --until-idle --`.split(' '),
      agent,
    ),
  },
  'ralphy-cli': {
    variables: { AGENT_COMMITS: '1' },
    // It runs tasks side by side only if they share a group.
    plan: { tasks: tasks((_, title) => ({ title, completed: false, parallel_group: 1 })) },
    words: [
      process.execPath,
      join(modules, 'ralphy-cli/bin.js'),
      ...`--json plan.json --parallel --max-parallel ${JOBS} --fast --no-browser`.split(' '),
    ],
  },
  'ralph-tui': {
    config: 'configVersion = "2.1"\nautoCommit = true\n',
    plan: {
      name: 'Measure',
      userStories: tasks((id, title) => ({ id, title, description: title, priority: 1, passes: false })),
    },
    words: [
      join(modules, '@oven/bun-linux-x64/bin/bun'),
      join(modules, 'ralph-tui/dist/cli.js'),
      ...`run --prd plan.json --agent claude --parallel ${JOBS} --direct-merge --iterations 0 --delay 0`.split(' '),
      ...'--headless --no-setup --no-notify --no-sandbox'.split(' '),
    ],
  },
});

/** The time until main holds all the work, and the CPU time of the whole run from the shell's `times`. */
async function race(name, round, { plan, words, variables, config }, bin) {
  const cwd = folder(`${name}-${round}/project`);
  const code = name === 'loopx' ? join(dirname(cwd), 'remote.git') : join(cwd, '.git');
  writeFileSync(join(cwd, 'plan.json'), JSON.stringify(plan));
  if (config) writeFileSync(join(folder(`${name}-${round}/project/.${name}`), 'config.toml'), config);
  for (const step of ['init', 'add -A', 'commit -m Start']) git(cwd, step.split(' '));
  if (name === 'loopx')
    for (const step of [`init --bare ${code}`, `remote add origin ${code}`, 'push -u origin HEAD'])
      git(cwd, step.split(' '));

  const [began, tips, main] = [performance.now(), new Map(), join(code, 'refs/heads/main')];
  const look = () => {
    const tip = existsSync(main) && readFileSync(main, 'utf8').trim();
    if (tip && !tips.has(tip)) tips.set(tip, performance.now() - began);
  };
  const looking = setInterval(look, 10);
  const sealed = { ...env, ...variables, PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`, DO_NOT_TRACK: '1' };
  const script = ['-rn', 'sh', '-c', '"$@" > ../log 2>&1; times', 'sh', 'timeout', '300', ...words];
  const child = spawn('unshare', script, { cwd, env: sealed, stdio: ['ignore', 'pipe', 'inherit'] });
  const [printed] = await Promise.all([child.stdout.toArray(), once(child, 'close')]);
  clearInterval(looking);
  look();

  const isWhole = (tip) => git(code, ['ls-tree', '--name-only', tip]).match(/^work-/gm)?.length === TASKS;
  const [, time] = [...tips].find(([tip]) => isWhole(tip)) ?? [];
  if (!time) throw new Error(`${name} did not bring all tasks to main:\n${readFileSync(join(cwd, '../log'), 'utf8')}`);
  const children = printed.join('').trim().split('\n').at(-1);
  return {
    time,
    cpu: [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60e3 + s * 1e3, 0),
  };
}

export default async function measureRunners() {
  const work = `${TASKS} tasks of ${SECONDS} s on ${JOBS} jobs, beside ralphy-cli and ralph-tui`;
  if (!process.env.BENCH_RUNNERS) return [{ work, measured: 'not measured: BENCH_RUNNERS is not set' }];
  const bin = folder('stand-in');
  for (const name of ['claude', 'agent']) writeFileSync(join(bin, name), AGENT, { mode: 0o755 });
  const runners = Object.entries(runnersIn(join(process.env.BENCH_RUNNERS, 'node_modules'), join(bin, 'agent')));
  const races = runners.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, [name, runner]] of runners.entries()) races[index].push(await race(name, round, runner, bin));

  const [times, cpus] = ['time', 'cpu'].map((key) => races.map((all) => median(all.map((each) => each[key]))));
  const faster = times[1] <= times[2] ? 1 : 2;
  const row = (what, [ours, ...theirs], most) => {
    const ratio = ours / theirs[faster - 1];
    return {
      work: `${work}: ${what}`,
      measured: `${ms(ours)} against ${theirs.map(ms).join(' and ')}: ${ratio.toFixed(2)} ×`,
      target: `${most} × that of the faster one`,
      ok: ratio <= most,
    };
  };
  return [row('time to the last landing', times, 1.05), row('CPU', cpus, 2)];
}
