// What the sandbox adds to the start and the end of one command.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import { env, folder, git, median, ms } from './measure.js';

const ROUNDS = 31;

/** The package does not export the launcher, so it is bundled here. */
async function internal(path) {
  const file = join(folder('sandbox-code'), `${path.replaceAll('/', '-')}.mjs`);
  const input = fileURLToPath(new URL(`../src/${path}.ts`, import.meta.url));
  await build({ input, platform: 'node', logLevel: 'silent', output: { file, codeSplitting: false } });
  return import(file);
}

export default async function measureSandbox() {
  const [cwd, tree] = [folder('sandbox'), folder('sandbox-tree')];
  git(cwd, ['init']);
  const { open } = await import('../dist/index.js');
  const session = await open({ cwd, env });
  const { sandbox, close } = await (await internal('app/session/sandbox')).openSandbox(session, 'on');
  const { Launcher } = await internal('exec/launcher');
  const launchers = [new Launcher({ env, sandbox }), new Launcher({ env })];
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, launcher] of launchers.entries()) {
      const began = performance.now();
      const { ok, how } = await launcher.run({ role: 'check', run: 'true', cwd: tree, timeoutMs: 60_000 });
      if (!ok) throw new Error(`the command ${how}`);
      times[index].push(performance.now() - began);
    }
  await close();
  const [inside, outside] = times.map(median);
  return [
    {
      work: 'sandbox: one command that does nothing, from its launch to the end of its last process',
      measured: `${ms(inside)}, and ${ms(outside)} outside`,
      target: '100 ms',
      ok: inside < 100,
    },
  ];
}
