import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT } from '../../core/errors.ts';
import type { Invocation } from '../command.ts';
import { AGENT, CHANGE_OF_MIND, REQUEST, START } from './project.ts';
import { scratchFolder } from './scratch.ts';

/** One night's work, with real commands on real repositories. Only the agent is a script. */
export async function runDemo(call: Invocation) {
  const { folder, git, heading, write, loopx, trySandbox } = scratchFolder(call);
  const agent = ['--until-idle', '--', 'node', '../agent.cjs'];

  await git('.', 'init', '--bare', 'remote.git');
  await git('.', 'clone', 'remote.git', 'laptop');
  write({
    'agent.cjs': AGENT,
    ...Object.fromEntries(Object.entries(START).map(([name, text]) => [`laptop/${name}`, text])),
  });
  await git('laptop', 'add', '-A');
  await git('laptop', 'commit', '-m', 'Count words');
  await git('laptop', 'push', '-u', 'origin', 'HEAD');

  await trySandbox('laptop');

  heading(
    'In the evening: one sentence, in a project that has never seen loopx',
    'The agent is a script, and it cheats once: to make "json" pass, it deletes an old test.',
  );
  const sentence = [REQUEST, '--test', 'node --test', '-j', '2'];
  const evening = await loopx('laptop', ['run', ...sentence, ...agent], { exit: EXIT.idle });
  const [, gate = ''] = /gate answer (\S+)/.exec(evening) ?? [];

  heading('In the morning: the laptop is lost', 'A fresh clone has everything, and says whom the work waits for.');
  for (const name of ['laptop', '.cache']) rmSync(join(folder, name), { recursive: true, maxRetries: 5 });
  await git('.', 'clone', 'remote.git', 'desk');
  await loopx('desk', ['status']);
  await loopx('desk', ['gate', 'answer', gate, 'code', '--note', 'It matches the errors of Node', '--as-person']);

  heading('You change your mind', 'One sentence changes the plan. The run ends on the hand-over.');
  await loopx('desk', ['steer', CHANGE_OF_MIND, '--as-person']);
  // The run opens with the same notices as in the evening.
  await loopx('desk', ['run', ...agent], { exit: EXIT.idle, shownFrom: 'plan: started' });
  await git('desk', 'fetch', 'origin', 'loopx/state:loopx/state');
  return { folder, repository: join(folder, 'desk'), remote: join(folder, 'remote.git') };
}
