import { shellWord } from '../../core/text.ts';
import { command } from '../command.ts';
import { runDemo } from '../demo/demo.ts';

export default [
  command({
    name: 'demo',
    summary: 'Watch scripted agents take a sentence to merged code, with no account and no network',
    example: 'loopx demo',
    access: 'none',
    runBare: (_: object, call) => runDemo(call),
    text: ({ repository }, paint) =>
      `\nThe repository is ${repository}\nEvery step above is a commit: ${paint.cyan(`git -C ${shellWord(repository)} log loopx/state`)}`,
  }),
];
