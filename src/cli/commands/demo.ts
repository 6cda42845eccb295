import { shellWord } from '../../core/text.ts';
import { command } from '../command.ts';
import { runDemo } from '../demo/demo.ts';

export default [
  command({
    name: 'demo',
    summary: 'Watch scripted agents take a sentence to the hand-over, with no account and no network',
    example: 'loopx demo',
    access: 'none',
    runBare: (_: object, call) => runDemo(call),
    text: ({ repository }, paint) =>
      `\nYou can try the commands of the hand-over in ${repository}\nEvery step above is a commit: ${paint.cyan(`git -C ${shellWord(repository)} log loopx/state`)}`,
  }),
];
