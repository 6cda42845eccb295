// The completion scripts in real shells. zsh's zpty module supplies the terminal on which Tab is pressed.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, project } from '../support/world.js';
import { program } from './installed.js';

const CASES = {
  'loopx expo': 'loopx export',
  'loopx todo supe': 'loopx todo supersede',
  'loopx todo add x --depe': 'loopx todo add x --depends-on',
  'loopx gate answer g err': 'loopx gate answer g error_code',
  'loopx goal apply READ': 'loopx goal apply README.md',
};

async function runner() {
  const { repo, world } = await project();
  const bin = join(world.root, 'bin');
  mkdirSync(bin);
  symlinkSync(BIN, join(bin, 'loopx'));
  const env = { ...repo.env, PATH: [bin, dirname(program('zsh')), repo.env.PATH].join(delimiter), TERM: 'dumb' };
  return (shell, ...args) =>
    spawnSync(program(shell), args, { cwd: repo.dir, env, encoding: 'utf8', timeout: 60_000 }).stdout;
}

/** Types a line and Tab, then has the shell print the line as it stands. */
const PRESS_TAB = `zmodload zsh/zpty; zpty shell $1; zpty -w shell $2'; echo SET$((1+1))'; zpty -r shell out '*SET2*'; shift 2
for line; do zpty -w shell $line$'\\t\\C-aecho GOT$((1+1)) \\C-e END$((1+1))'; zpty -r shell out '*END2*'; print -r -- $out; done`;

for (const [shell, start, install] of [
  ['bash', 'HISTFILE= bash --norc -i', 'eval "$(loopx completion bash)"'],
  ['zsh', 'zsh -f -i', 'bindkey -e; autoload -U compinit; compinit -u; source <(loopx completion zsh)'],
]) {
  test(`Tab completes in ${shell}`, async () => {
    const screen = (await runner())('zsh', '-fc', PRESS_TAB, 'zsh', start, install, ...Object.keys(CASES));
    expect([...screen.matchAll(/GOT2 (.*) END2/g)].map(([, line]) => line)).toEqual(Object.values(CASES));
  });
}

test('fish offers the same words', async () => {
  const run = await runner();
  const offered = (line) =>
    run('fish', '-c', 'loopx completion fish | source; complete -C $argv[1]', line)
      .trim()
      .split('\n')
      .map((each) => each.split('\t')[0]);
  for (const [line, whole] of Object.entries(CASES)) expect(offered(line)).toEqual([whole.split(' ').at(-1)]);
  expect(offered('loopx todo show ')).toEqual(['a', 'b', 'c', 'd']);
});
