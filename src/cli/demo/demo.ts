import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT } from '../../core/errors.ts';
import type { Invocation } from '../command.ts';
import { AGENT, START } from './project.ts';
import { scratchFolder } from './scratch.ts';

const GOAL = 'add-format-json';

/** One night's work, with real commands on real repositories. Only the agent is a script. */
export async function runDemo(call: Invocation) {
  const { folder, git, shownGit, heading, write, loopx, trySandbox } = scratchFolder(call);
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

  heading('In the evening: one sentence, in a project that has never seen loopx');
  const sentence = ['Add --format json, with tests', '--test', 'node --test', '-j', '2'];
  const evening = await loopx('laptop', ['run', ...sentence, ...agent], EXIT.idle);
  const [, gate = ''] = /gate answer (\S+)/.exec(evening) ?? [];

  heading('The laptop is lost. A fresh clone has everything, and says whom the work waits for');
  for (const name of ['laptop', '.cache']) rmSync(join(folder, name), { recursive: true, maxRetries: 5 });
  await git('.', 'clone', 'remote.git', 'desk');
  await loopx('desk', ['status']);
  await loopx('desk', ['gate', 'answer', gate, 'code', '--note', 'It matches the errors of Node', '--as-person']);
  await loopx('desk', ['run', ...agent], EXIT.idle);

  heading('The merge is your acceptance, and closes the Goal');
  await shownGit('desk', 'pull', '--quiet', '--ff-only', 'origin', `loopx/goal/${GOAL}`);
  await shownGit('desk', 'push', '--quiet');
  await shownGit('desk', 'log', '--oneline');
  await loopx('desk', ['run', ...agent]);
  await git('desk', 'fetch', 'origin', 'loopx/state:loopx/state');
  return { folder, repository: join(folder, 'desk'), remote: join(folder, 'remote.git') };
}
