import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseConfig } from '../src/app/config/parse.ts';
import { parse } from '../src/cli/parse.ts';
import { allCommands, reference } from './support/reference.js';
import { BIN, project, world } from './support/world.js';

const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
const blocks = (page, language) =>
  [...readFileSync(page, 'utf8').matchAll(/^```(\w*)\n(.*?)^```/gms)].flatMap(([, named, text]) =>
    named === language ? text : [],
  );

/** Examples that install something, or need an agent host or GitHub. Their `loopx` lines are still parsed. */
const NEEDS_OUTSIDE =
  /^(npm|claude|gh|micromamba|loopx-kunluncode)\s|loopx (turn loop|github|gitea|doctor --|run .*--(with|acp))/m;

/** Runs a script with `loopx` on the PATH, and stops at the first line that fails. */
function shell(at, script) {
  const bin = join(at.world.root, 'bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, 'loopx'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, { mode: 0o755 });
  const { status, stdout, stderr } = spawnSync('bash', ['--norc', '-exc', script], {
    cwd: at.dir,
    env: { ...at.env, PATH: bin + delimiter + at.env.PATH },
    encoding: 'utf8',
  });
  expect(status, stderr.slice(-2000)).toBe(0);
  return stdout;
}

/** The words that a shell makes of the first command on a line. */
const wordsOf = (line) =>
  execFileSync('bash', ['--norc', '-fc', `printf '%s\\0' ${line.replace(/ (?:[<>|#]|&&|\$\().*/s, '')}`], {
    encoding: 'utf8',
  })
    .split('\0')
    .slice(1, -1);

const expectParses = (line) => {
  const words = wordsOf(line).map((word) => (word === '-' ? 'x' : word));
  return expect(parse(words, { cwd: '.', out() {} }), line).resolves.not.toBeNull();
};

async function expectLinesParse(block) {
  for (const line of block.replaceAll('\\\n', '').match(/^loopx .*/gm) ?? []) await expectParses(line);
}

/** The lines of a transcript, without the times and ids that differ from run to run. */
const steadyLines = (text) =>
  text
    .replace(/^\d\d:\d\d:\d\d |\b(turn-\w{8}|g-\w{5}|[\da-f]{10})\b/gm, '*')
    .split('\n')
    .filter((line) => line && line !== '…');

describe('the manual', () => {
  test('the command reference is current', async () => {
    await expect(await reference()).toMatchFileSnapshot('../docs/commands.md');
  });

  test('the help page lists every command, and leads with those that a person needs', async () => {
    const { out } = await world().home.text('--help');
    const listed = (text) => text.match(/(?<=^ {2})[a-z-]+(?= {2})/gm);
    expect(listed(out.match(/^Start here:\n.*?\n\n/ms)[0])).toEqual([
      'run',
      'status',
      'gate',
      'steer',
      'board',
      'prove',
      'demo',
    ]);
    expect(listed(out)).toEqual([...new Set((await allCommands()).map(({ name }) => name.split(' ')[0]))]);
  });

  test('every command has help with an example that parses', async () => {
    const { home } = world();
    for (const { name, example } of await allCommands()) {
      expect((await home.text(name, '--help')).out).toContain(`Example:\n  ${example.split('\n')[0]}`);
      await expectParses(example.match(/loopx [^\n)]*/)[0]);
    }
  });

  test('the guide runs from an empty folder', async () => {
    const examples = blocks('docs/guide.md', 'sh');
    for (const block of examples) await expectLinesParse(block);
    const script = examples.filter((block) => !NEEDS_OUTSIDE.test(block)).join('');
    const output = shell(world().home, script.replace(/# exits (\d+)$/gm, '&& exit 1 || test $? = $1'));
    expect(output).toMatch(/undelivered.*The law requires it.*Fast-forward.*receipt.txt.*closed: achieved/s);
    const [, landed] = output.match(/Updating \w+\.\.(\w{7})/);
    expect(output).toContain('- Status: closed, achieved\n');
    expect(output).toContain(`branch loopx/goal/show-tax, commit ${landed}`);
  });

  test.each(PAGES.filter((page) => page !== 'docs/guide.md' && blocks(page, 'sh').length))(
    'the shell examples of %s run',
    async (page) => {
      const { repo } = await project({ remote: true });
      await repo.ok('todo add Ship --id ship');
      await repo.ok('start-goal --host-surface shell --agent-id builder --bind-worktree');
      repo.push({
        '.loopx/config.yaml': `${readFileSync(join(repo.dir, '.loopx/config.yaml'))}  staging-up: { run: exit 1 }\n`,
      });
      repo.write({ 'plan.yaml': 'todos: [{ id: e, title: Write the docs }]\n' });
      for (const block of blocks(page, 'sh')) {
        await expectLinesParse(block);
        if (!NEEDS_OUTSIDE.test(block)) shell(repo, block);
      }
    },
  );

  test('the plan and the library example run', async () => {
    const { repo } = await project({ plan: blocks('docs/format.md', 'yaml')[0] });
    mkdirSync(join(repo.dir, 'node_modules'));
    symlinkSync(resolve('.'), join(repo.dir, 'node_modules', 'git-loopx'), 'junction');
    repo.write({ 'example.mjs': blocks('docs/architecture.md', 'js')[0] });
    expect(execFileSync(process.execPath, ['example.mjs'], { cwd: repo.dir, env: repo.env, encoding: 'utf8' })).toMatch(
      /^t-\w+ \{\s+kind: 'agent'/,
    );
  });

  test("the README's transcript and hand-over are what the demo prints", () => {
    const { home, root } = world();
    const printed = steadyLines(shell(home, `TMPDIR='${root}' loopx demo`));
    const shown = steadyLines(blocks('README.md', 'console').join(''));
    expect(shown.filter((line) => !printed.includes(line))).toEqual([]);
  });

  test('the config of the page on `loopx run` is valid', () => {
    expect(parseConfig(blocks('docs/run.md', 'yaml')[0]).config.checks.test.retries).toBe(1);
  });

  test('every link leads to a file, and to a heading of it if it names one', () => {
    const anchorsOf = (page) =>
      (readFileSync(page, 'utf8').match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = PAGES.flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:|…)([^)#]*)#?([^)]*)\)/g)].flatMap(
        ([link, path, anchor]) => {
          const file = path ? join(dirname(page), path) : page;
          return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page}: ${link}`;
        },
      ),
    );
    expect(broken).toEqual([]);
  });
});
