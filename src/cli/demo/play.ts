import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { Git } from '../../git/git.ts';
import type { Invocation } from '../command.ts';
import { EDITS, START } from './project.ts';

/** A scratch folder whose commands see none of the user's settings, identity or agent host. */
function stage({ io, json, paint, program }: Invocation) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-demo-')));
  const { PATH, SystemRoot, ComSpec, PATHEXT, NO_COLOR, TERM } = io.env;
  const env = {
    PATH: dirname(process.execPath) + delimiter + PATH,
    SystemRoot,
    ComSpec,
    PATHEXT,
    NO_COLOR,
    TERM,
    HOME: folder,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  writeFileSync(
    join(folder, '.gitconfig'),
    '[user]\nname = maintainer\nemail = maintainer@example.com\n[init]\ndefaultBranch = main\n',
  );
  const show = (text: string) => void (json || io.out(text));
  const git = (at: string, ...args: string[]) => new Git(join(folder, at), env, { silenceMs: 60_000 }).text(args);
  return {
    folder,
    git,
    heading: (text: string) => show(`\n${paint.bold(`== ${text}`)}\n`),
    async push(at: string, message: string, files: Record<string, string>) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, at, name)), { recursive: true });
        writeFileSync(join(folder, at, name), text);
      }
      await git(at, 'add', '-A');
      await git(at, 'commit', '-m', message);
      await git(at, 'push', '-u', 'origin', 'HEAD');
      show(paint.dim(`\n(${at} commits and pushes: ${message})\n`));
    },
    async loopx(at: string, args: string[], { expect = 0, quiet = false } = {}) {
      show(`\n${paint.cyan(`${at}$ loopx ${args.map(shellWord).join(' ')}`)}\n`);
      let output = '';
      const take = (text: string) => {
        output += text;
      };
      const exit = await program.run(args, {
        ...io,
        cwd: join(folder, at),
        env,
        out: take,
        err: take,
        confirm: undefined,
      });
      if (exit !== expect)
        throw new LoopxError('demo_failed', `"loopx ${args.join(' ')}" exited with ${exit} in ${folder}:\n${output}`, {
          exit: EXIT.bug,
        });
      show(quiet ? `${output.split('\n')[0]}\n` : output.replace(/^ {2}\| .*\n/gm, ''));
    },
  };
}

/** The worked example, with real commands on real repositories. */
export async function runDemo(call: Invocation) {
  const { folder, git, heading, push, loopx } = stage(call);
  const finish = (at: string, summary: string, expect = 0) =>
    loopx(at, ['turn', 'finish', '--done', '--summary', summary], { expect });
  const enter = ['start-goal', '--host-surface', 'shell', '--bind-worktree'];

  heading('A small program, a bare remote and a plan');
  await git('.', 'init', '--bare', 'remote.git');
  await git('.', 'clone', 'remote.git', 'first');
  await push('first', 'Count words', START);
  await loopx('first', ['init'], { quiet: true });
  await loopx('first', ['goal', 'apply', 'plan.yaml'], { quiet: true });

  heading('The first agent takes two turns');
  await loopx('first', [...enter, '--agent-id', 'first'], { quiet: true });
  await loopx('first', ['turn', 'start']);
  await push('first', 'Add --format=json', EDITS.formatter);
  await finish('first', 'JSON is opt-in, so the default output is untouched');
  await loopx('first', ['turn', 'start'], { quiet: true });
  await push('first', 'Test the JSON output', EDITS.tests);
  await loopx('first', [
    'todo',
    'note',
    'c',
    'The field is error_code for now. Errors have no test until its name is settled.',
  ]);
  await finish('first', 'Both formats are tested; errors wait for the Gate');

  heading('What is left needs a person, so the agent stops. Then its clone is lost');
  await loopx('first', ['turn', 'start'], { expect: EXIT.idle });
  rmSync(join(folder, 'first'), { recursive: true, maxRetries: 5 });

  heading('A fresh clone has the code and the state, and says whom the work waits for');
  await git('.', 'clone', 'remote.git', 'second');
  await loopx('second', ['status']);
  await loopx(
    'second',
    ['gate', 'answer', 'g', 'code', '--note', 'It matches the errors of Node itself', '--as-person'],
    { quiet: true },
  );

  heading('A second agent gets the answer and the notes. Saying "done" is not enough');
  await loopx('second', [...enter, '--new-peer', '--agent-id', 'second'], { quiet: true });
  await loopx('second', ['turn', 'start']);
  await push('second', 'Test the error field', EDITS.errorTest);
  await finish('second', 'The field is called code', EXIT.refused);
  await loopx('second', ['turn', 'start'], { quiet: true });
  await push('second', 'Rename the error field to code', EDITS.rename);
  await finish('second', 'The field is called code, as the maintainer chose');

  heading('The release counts once its tag reads back, and the audit closes the Goal');
  await loopx('second', ['turn', 'start'], { quiet: true });
  await git('second', 'push', 'origin', 'HEAD:refs/tags/v1.1.0');
  await finish('second', 'Released v1.1.0');
  await loopx('second', ['goal', 'close']);
  await loopx('second', ['status']);
  await loopx('second', ['verify']);
  await git('second', 'branch', 'loopx/state', 'origin/loopx/state');
  return { folder, repository: join(folder, 'second'), remote: join(folder, 'remote.git') };
}
