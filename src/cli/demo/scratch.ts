import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, sep } from 'node:path';
import { openSandbox } from '../../app/session/sandbox.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { Git } from '../../git/git.ts';
import { openSession } from '../../open.ts';
import type { Env } from '../../system/env.ts';
import type { Invocation } from '../command.ts';

/** A scratch folder whose commands see none of the user's settings, identity or agent host. */
export function scratchFolder({ io, json, paint, program }: Invocation) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'loopx-demo-')));
  const { PATH, SystemRoot, ComSpec, PATHEXT, NO_COLOR, TERM, LOOPX_SANDBOX } = io.env;
  const env: Env = {
    PATH: dirname(process.execPath) + delimiter + PATH,
    SystemRoot,
    ComSpec,
    PATHEXT,
    NO_COLOR,
    TERM,
    LOOPX_SANDBOX,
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
    /** Turns the sandbox off where it cannot start in that clone, and says so. */
    async trySandbox(at: string) {
      if (LOOPX_SANDBOX === 'off') return;
      const { sandbox, close } = await openSandbox(await openSession({ cwd: join(folder, at), env }), 'on');
      const problem = await sandbox.problem().finally(close);
      if (!problem) return;
      env.LOOPX_SANDBOX = 'off';
      show(
        `This demo leaves the sandbox out: ${problem.cause}.${problem.cure.map((line) => `\nFor a real run: ${line}`).join('')}\n`,
      );
    },
    heading: (title: string, text: string) => show(`\n${paint.bold(`== ${title}`)}\n${text}\n`),
    write(files: Record<string, string>) {
      for (const [name, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text);
      }
    },
    /** Runs a command that must end with `exit`. What it prints before the words `shownFrom` is left out. */
    async loopx(
      at: string,
      args: string[],
      { exit = EXIT.ok, shownFrom = '' }: { exit?: number; shownFrom?: string } = {},
    ) {
      show(`\n${paint.cyan(`${at}$ loopx ${args.map(shellWord).join(' ')}`)}\n${shownFrom && '…\n'}`);
      let output = '';
      const take = (text: string) => {
        output += text;
        if (!output.includes(shownFrom)) return;
        show(text.replace(/^\S*\d{4}-\d\d-\d\dT(\S{8})Z/, '$1').replaceAll(`${folder}${sep}`, ''));
      };
      const status = await program.run(args, {
        ...io,
        cwd: join(folder, at),
        env,
        out: take,
        err: take,
        confirm: undefined,
        keyboard: undefined,
        screen: undefined,
      });
      if (status !== exit)
        throw new LoopxError(
          'demo_failed',
          `"loopx ${args.join(' ')}" exited with ${status} in ${folder}:\n${output}`,
          {
            exit: EXIT.bug,
          },
        );
      return output;
    },
  };
}
