import { copyFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { project } from '../support/world.js';
import { run } from './github-tools.js';
import { program } from './installed.js';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
const uses = `--uses example/git-loopx@${'a'.repeat(40)}`;
const agents = '--label loopx --budget 5 --with claude -j 3 --test "npm test"';
const ci = (name) => `name: ${JSON.stringify(name)}\non: [push, pull_request]\n`;
const CI = { '.github/workflows/a.yml': ci('C/C++ [linux]'), '.github/workflows/b.yml': ci('say "hi": #1') };

async function expectNoFindings(cwd, home, workflows, level) {
  const sealed = { cwd, env: { HOME: home } };
  expect(await run(program('actionlint'), workflows, sealed)).toEqual({ code: 0, output: '' });
  const audit = await run(program('zizmor'), ['--offline', `--persona=${level}`, ...workflows, 'action.yml'], sealed);
  expect(audit).toEqual({ code: 0, output: expect.stringContaining('No findings') });
}

it.for([
  ['with no other workflow', '', { 'a.txt': '' }],
  ['with awkward workflow names and an awkward label', `--label "it's: #1 [x]" --budget 1`, CI],
  ['with agents', `${agents} --runs-on ubuntu-slim`, CI],
  ['with several agents and an App', `${agents} --with codex --with pi --app helper --runs-on self-hosted,linux`, CI],
  ['with the action and a separate state repository', `${agents} ${uses} --app helper`, CI, 'state.git'],
])('actionlint and zizmor pass the workflows %s', async ([, flags, files, state]) => {
  const { world, repo } = await project({ remote: true, files, plan: null });
  if (state) {
    const url = world.repo(state, '--bare').dir;
    await repo.ok('init --remote', [url]);
    repo.write({ '.loopx/config.yaml': `state: { url: ${JSON.stringify(url)} }\n` });
  }
  const written = (await repo.ok(`github setup ${flags}`)).files.filter((path) => path.endsWith('.yml'));
  expect(written).toHaveLength(flags.includes('--with') ? 3 : 2);
  copyFileSync(join(PACKAGE, 'action.yml'), join(repo.dir, 'action.yml'));
  await expectNoFindings(repo.dir, world.home.dir, written, 'pedantic');
});

it("actionlint and zizmor pass this project's own workflows", async () => {
  const { world } = await project({ plan: null });
  const workflows = readdirSync(join(PACKAGE, '.github/workflows')).map((file) => `.github/workflows/${file}`);
  await expectNoFindings(PACKAGE, world.home.dir, workflows, 'regular');
});

it("pre-commit's usual hooks accept every file that set-up writes", async () => {
  const { world, repo } = await project({ remote: true, files: CI, plan: null });
  const { files } = await repo.ok(`github setup ${agents}`);
  repo.git('add -A');
  const sealed = { cwd: repo.dir, env: { HOME: world.home.dir } };
  const yaml = files.filter((path) => /\.ya?ml$/.test(path));
  const hooks = ['check-added-large-files', 'detect-private-key', 'trailing-whitespace-fixer', 'end-of-file-fixer'];
  for (const [hook, paths] of [...hooks.map((each) => [each, files]), ['check-yaml', yaml]])
    expect(await run(join(program('detect-private-key'), '..', hook), paths, sealed), hook).toEqual({
      code: 0,
      output: '',
    });
});
