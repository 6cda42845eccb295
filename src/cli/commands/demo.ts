import { shellWord } from '../../core/text.ts';
import { command } from '../command.ts';
import { runDemo } from '../demo/play.ts';

export default [
  command({
    name: 'demo',
    summary: 'Play the worked example in a scratch folder, with no account and no network',
    example: 'loopx demo',
    access: 'none',
    runBare: (_: object, call) => runDemo(call),
    text: ({ repository }, paint) =>
      `\nThe repository is ${repository}\nEvery step above is a commit: ${paint.cyan(`git -C ${shellWord(repository)} log loopx/state`)}`,
  }),
];
