// What the clean room costs: cleaning a large tree, and how often `setup` and git are started. Needs a build.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { env, folder, git, loopx, median, ms, root, time } from './measure.js';

const FILES = Number(process.env.LOOPX_BENCH_FILES ?? 50_000);
const TODOS = Number(process.env.LOOPX_BENCH_TODOS ?? 16);
const JOBS = 4;

/** Trees are no part of the library's interface, so they are bundled here. */
async function internals() {
  const [input, file] = [join(root, 'internals.ts'), join(root, 'internals.cjs')];
  const source = (path) => JSON.stringify(fileURLToPath(new URL(`../src/${path}`, import.meta.url)));
  const names = { open: 'index.ts', openPrivateClone: 'engine/clone/private-clone.ts' };
  writeFileSync(
    input,
    Object.entries(names)
      .map(([name, path]) => `export { ${name} } from ${source(path)};`)
      .join(''),
  );
  await build({
    input,
    platform: 'node',
    logLevel: 'silent',
    resolve: { mainFields: ['module', 'main'] },
    output: { file, format: 'cjs', codeSplitting: false },
  });
  return (await import(pathToFileURL(file))).default;
}

/** Two commits that differ in 20 files. Before each cleaning, 20 more are edited and 500 of output are written. */
async function cleaning() {
  const top = folder('large');
  const pathOf = (n) => `src/${n % 50}/${n % 1000}/${n}.js`;
  const commit = (count, text) =>
    `commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n${Array.from(
      { length: count },
      (_, n) => `M 644 inline ${pathOf(n)}\ndata <<END\n${text} ${n}\nEND\n`,
    ).join('')}\n`;
  git(top, ['init', '-q']);
  git(top, ['fast-import', '--quiet'], commit(FILES, 'first') + commit(20, 'second'));
  const commits = git(top, ['rev-list', 'main']).split('\n');
  const { open, openPrivateClone } = await internals();
  const clone = await openPrivateClone(await open({ cwd: top, env }));
  const tree = clone.trees.workTree(clone, 'check', { goalId: 'bench', config: { setup: 'mkdir -p node_modules/a' } });
  const times = [];
  for (let round = 0; round <= 7; round++) {
    const began = performance.now();
    await tree.checkOut(commits[round % 2]);
    await tree.prepare();
    times.push(performance.now() - began);
    mkdirSync(join(tree.top, 'dist'));
    for (let n = 0; n < 500; n++) writeFileSync(join(tree.top, `dist/${n}.js`), 'output');
    for (let n = 20; n < 40; n++) writeFileSync(join(tree.top, pathOf(n)), 'edited');
  }
  const took = median(times.slice(1));
  const work = `making a used tree of ${FILES.toLocaleString('en')} files clean`;
  return { work, measured: ms(took), target: '1 s', ok: took < 1000 };
}

/** `setup` leaves a number in its tree, which says how often it has run there. The check fails on any but 1. */
function night() {
  const [top, bin] = [folder('night/with-setup'), folder('night/bin')];
  const [plan, starts] = ['plan.json', 'starts'].map((name) => join(root, 'night', name));
  const config = {
    setup: 'mkdir -p node_modules; echo >> node_modules/runs',
    checks: { test: { run: 'test $(wc -l < node_modules/runs) -eq 1' } },
  };
  writeFileSync(join(folder('night/with-setup/.loopx'), 'config.yaml'), JSON.stringify(config));
  for (const step of ['init -q', 'add -A', 'commit -qm Start']) git(top, step.split(' '));
  const todos = Array.from({ length: TODOS }, (_, n) => ({ id: `t${n}`, title: `Todo ${n}` }));
  writeFileSync(plan, JSON.stringify({ goal: { id: 'bench', objective: 'Measure' }, todos }));
  const real = execFileSync('sh', ['-c', 'command -v git'], { env, encoding: 'utf8' }).trim();
  writeFileSync(join(bin, 'git'), `#!/bin/sh\necho >> '${starts}'\nexec '${real}' "$@"\n`, { mode: 0o755 });
  const agent = ['--', 'sh', '-c', 'test $(wc -l < node_modules/runs) -eq 1 && echo done > "$LOOPX_TODO_ID.txt"'];
  const run = loopx('run', '--plan', plan, '-j', String(JOBS), '--until-idle', ...agent);
  time(top, ['env', `PATH=${bin}${delimiter}${env.PATH}`, ...run], 10);

  const landed = git(top, ['ls-tree', '--name-only', 'loopx/goal/bench']).match(/^t\d+\.txt$/gm) ?? [];
  const clones = join(root, '.cache/git-loopx/runs');
  const runs = join(
    clones,
    readdirSync(clones).find((name) => name.startsWith('with-setup-')),
    'goals/bench',
  );
  const counts = readdirSync(runs).flatMap((name) => {
    const file = join(runs, name, 'node_modules/runs');
    return existsSync(file) ? readFileSync(file, 'utf8').length : [];
  });
  const total = counts.reduce((sum, count) => sum + count, 0);
  return [
    {
      work: `run: \`setup\` for ${TODOS} Todos on ${JOBS} jobs, before the one in the new clone`,
      measured: `${total} times in ${counts.length} trees`,
      target: 'once in each',
      ok: landed.length === TODOS && total > 0 && total === counts.length,
    },
    { work: 'run: git processes for each Todo', measured: (readFileSync(starts, 'utf8').length / TODOS).toFixed(1) },
  ];
}

export default async function measureWorkspace() {
  return [await cleaning(), ...night()];
}
