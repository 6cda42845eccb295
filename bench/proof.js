// What the proof adds to a turn, in a project of 2,000 files whose check takes no time. Needs a build.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { folder, git, loopx, ms, sideBySide, time } from './measure.js';

const FILES = Number(process.env.LOOPX_BENCH_FILES ?? 2000);
const ROUNDS = Number(process.env.LOOPX_BENCH_ROUNDS ?? 9);

function write(top, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), text);
  }
}

/** Each turn finishes a Todo of its own. Every run of the check adds a character to a file. */
function project(name, editOf) {
  const top = folder(name);
  const counter = `${top}.runs`;
  const sources = Array.from({ length: FILES }, (_, n) => [`src/${n % 50}/${n}.js`, `// ${n}\n`.repeat(200)]);
  const config = { checks: { test: { run: `printf x >> "${counter}"` } } };
  write(top, { ...Object.fromEntries(sources), 'test/a.js': '', '.loopx/config.yaml': JSON.stringify(config) });
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    git(top, args);
  const todos = Array.from({ length: ROUNDS + 1 }, (_, n) => ({ title: `Step ${n}` }));
  writeFileSync(`${top}.yaml`, JSON.stringify({ goal: { id: 'ship', objective: 'Ship', checks: ['test'] }, todos }));
  time(top, loopx('init'));
  time(top, loopx('goal', 'apply', `${top}.yaml`));
  time(top, loopx('start-goal', '--host-surface', 'shell', '--agent-id', 'one'));
  return {
    runsPerTurn: () => readFileSync(counter, 'utf8').length / (ROUNDS + 1),
    turn(round) {
      time(top, loopx('turn', 'start', '--agent-id', 'one'));
      write(top, editOf(round));
      return time(top, loopx('turn', 'finish', '--agent-id', 'one', '--summary', 'Done', '--done'));
    },
  };
}

export default function proof() {
  const code = (round) => ({ 'src/new.js': `// ${round}\n` });
  const untouched = project('proof-untouched', code);
  const touched = project('proof-touched', (round) => ({ ...code(round), 'test/a.js': `// ${round}\n` }));
  const took = sideBySide({ untouched: untouched.turn, touched: touched.turn }, ROUNDS);
  return [
    {
      work: "a turn that changes none of a check's files",
      measured: `${untouched.runsPerTurn()} run of the check; ${ms(took.untouched)}`,
      target: '1 run',
      ok: untouched.runsPerTurn() === 1,
    },
    {
      work: `the old tests and the old code of a turn that changes a test, among ${FILES} files`,
      measured: `${ms(took.touched - took.untouched)} more, with ${touched.runsPerTurn()} runs of the check`,
      target: '3 runs',
      ok: touched.runsPerTurn() === 3,
    },
  ];
}
