import { execFileSync } from 'node:child_process';
import { env, git, loopx, median, ms, peakMemory, root, sideBySide, time } from './measure.js';
import { addCode, emptyState, olderState, planFile, state } from './states.js';

export const COMMANDS = {
  'should-run': () => loopx('quota', 'should-run', '--agent-id', 'one', '--json'),
  status: () => loopx('status'),
  list: () => loopx('todo', 'list'),
  write: () => loopx('todo', 'add', 'One more thing'),
};

const jobs = (prefix, dir, names) =>
  Object.fromEntries(names.map((name) => [`${prefix} ${name}`, () => time(dir, COMMANDS[name]())]));

/** Rows that set two repositories side by side. */
function against(label, dir, base, other, most) {
  const names = ['should-run', 'write'];
  const t = sideBySide({ ...jobs('base', base, names), ...jobs('big', dir, names) });
  return names.map((name) => {
    const [ratio, memory] = [t[`big ${name}`] / t[`base ${name}`], peakMemory(dir, COMMANDS[name]())];
    return {
      work: `${name}, ${label}`,
      measured: `${ms(t[`big ${name}`])}, ${ratio.toFixed(2)} × ${other}; ${memory} MB`,
      target: `${most} ×, 150 MB`,
      ok: ratio <= most && memory < 150,
    };
  });
}

export async function start() {
  const dir = await state('ten-thousand', { finished: 9000, commits: 10_000 });
  const finishing = { 'todo done': (round) => loopx('todo', 'done', `t${round * 5}`, '--summary', 'Handled') };
  const t = sideBySide({
    node: () => time(dir, [process.execPath, '-e', '0']),
    ...jobs('at', dir, Object.keys(COMMANDS)),
    'at todo done': (round) => time(dir, finishing['todo done'](round)),
  });
  const rows = ['should-run', 'status', 'list', 'write', 'todo done'].map((name) => {
    const [ratio, memory] = [t[`at ${name}`] / t.node, peakMemory(dir, (COMMANDS[name] ?? finishing[name])(100))];
    return {
      work: `${name}, 10,000 Todos`,
      measured: `${ms(t[`at ${name}`])}, ${ratio.toFixed(1)} × Node; ${memory} MB`,
      target: '150 MB',
      ok: memory < 150,
    };
  });
  const [node, ...args] = loopx('turn', 'start', '--agent-id', 'one');
  const bytes = execFileSync(node, args, { cwd: dir, env }).length;

  git(root, ['init', '-q', '--bare', 'ten-thousand.git']);
  git(dir, ['remote', 'add', 'origin', '../ten-thousand.git']);
  git(dir, ['push', '-q', 'origin', 'HEAD']);
  time(dir, loopx('init', '--remote', 'origin'));
  const remote = sideBySide(jobs('at', dir, ['should-run', 'write']));
  return [
    { work: 'a bare Node start', measured: ms(t.node) },
    ...rows,
    { work: 'the packet, 10,000 Todos', measured: `${bytes} bytes`, target: '4 KB', ok: bytes < 4096 },
    {
      work: 'should-run and write, with a remote on the same disk',
      measured: `${ms(remote['at should-run'])} and ${ms(remote['at write'])}`,
      ok: true,
    },
  ];
}

function upgrade() {
  const dir = olderState('format-2');
  const [read, write] = [time(dir, COMMANDS.status()), time(dir, loopx('todo', 'note', 't1', 'Later'))];
  return {
    work: 'first read of a format 2 state, 10,000 Todos',
    measured: `${ms(read)}; the write that upgrades it takes ${ms(write)}`,
    target: '3 s',
    ok: read < 3000,
  };
}

export async function history() {
  const dir = await state('hundred-thousand', { finished: 99_000, commits: 100_000 });
  const cold = [1, 2, 3].map((n) => {
    git(root, ['clone', '-q', '--no-local', 'hundred-thousand', `fresh-${n}`]);
    return time(`${root}/fresh-${n}`, COMMANDS.status());
  });
  return [
    upgrade(),
    ...against('100,000 Todos and commits', dir, await state('thousand'), 'its cost at 1,000', 1.5),
    {
      work: 'first status in a fresh clone of that state',
      measured: ms(median(cold)),
      target: '3 s',
      ok: median(cold) <= 3000,
    },
  ];
}

export function apply() {
  return Object.entries({ 'in one chain': (n) => n > 0 && `t${n - 1}`, 'spread wide': (n) => n > 0 && 't0' }).map(
    ([shape, dependency], index) => {
      const [half, whole] = [5000, 10_000].map((count) =>
        time(emptyState(`apply-${index}-${count}`), loopx('goal', 'apply', planFile(count, dependency))),
      );
      return {
        work: `goal apply of 10,000 Todos, ${shape}`,
        measured: `${ms(whole)}; 5,000 take ${ms(half)}`,
        target: '10 s, linear',
        ok: whole <= 10_000 && whole < 2.5 * half,
      };
    },
  );
}

export async function code() {
  const dir = await state('beside-code');
  await addCode(dir, 1024);
  return against('beside a 1 GB code pack', dir, await state('without-code'), 'its cost without it', 1.2);
}
