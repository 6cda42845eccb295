// biome-ignore lint/style/noRestrictedImports: this is plain git, with hooks turned off
import { spawn, spawnSync } from 'node:child_process';
import { EXIT, LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import type { Env } from '../system/env.ts';
import { programNamed } from '../system/programs.ts';
import { storageError } from '../system/storage-error.ts';
import { knownToContain } from './known-commits.ts';
import { asFlags, FIXED_ENV, FIXED_SETTINGS } from './settings.ts';

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** The command waits for something outside, such as a remote, and is ended when it has been silent for too long. */
  network?: boolean;
  /** A command that prints more than this is ended, and throws `git_failed`. */
  mostBytes?: number;
}

export interface GitResult {
  ok: boolean;
  code: number | null;
  stdout: Buffer;
  stderr: string;
  timedOut: boolean;
}

/** What git said, without its progress lines and without credentials. */
export const gitMessage = (stderr: string) =>
  oneLine(
    redacted(
      stderr.replace(
        /^(remote: )?(hint:|Enumerating|Counting|Compressing|Writing|Receiving|Resolving|Unpacking|Delta|Total).*$/gm,
        '',
      ),
    ),
    600,
  );

const gitMissing = (error: Error) =>
  new LoopxError('git_missing', `Git could not be started (${error.message}). Install git 2.36 or later.`, {
    next: ['git --version'],
  });

const MOST_BYTES = 2 ** 30;

const tooMuchOutput = (mostBytes: number) =>
  new LoopxError('git_failed', `What git has to read here is larger than the limit of ${mostBytes / 2 ** 20} MB.`, {
    exit: EXIT.unreachable,
    facts: { most_bytes: mostBytes },
    next: ['loopx doctor'],
  });

/** These commands end in less time than Node needs to set up streams for them, so they are run synchronously. */
const BLOCKING = new Set<string | undefined>(['rev-parse', 'config', 'for-each-ref', 'update-ref']);

const LOCATION = /^--(git-dir|work-tree)=/;

/** The user's own git, spawned directly: a wrapper library costs more to load than a whole read takes. */
export class Git {
  private readonly env: Env;
  private readonly program: string;

  constructor(
    readonly cwd: string,
    env: Env,
    private readonly limits: { silenceMs: number; interactive?: boolean },
    private readonly flags = asFlags(FIXED_SETTINGS),
  ) {
    this.env = {
      ...(limits.interactive ? {} : { GIT_TERMINAL_PROMPT: '0' }),
      ...env,
      ...FIXED_ENV,
    };
    this.program = programNamed('git', env);
  }

  /** The same git in another folder, with further settings as `KEY=VALUE`. */
  at(cwd: string, settings: string[] = []) {
    const flags = this.flags.filter((flag) => !LOCATION.test(flag));
    return new Git(cwd, this.env, this.limits, [...flags, ...asFlags(settings)]);
  }

  /** The same git, which takes its folder for the work tree of this git directory, and never looks at `.git`. */
  withGitDir(gitDir: string) {
    const flags = [...this.flags, `--git-dir=${gitDir}`, `--work-tree=${this.cwd}`];
    return new Git(this.cwd, this.env, this.limits, flags);
  }

  /** It was made by `withGitDir`. No repository in its work tree can be trusted, not even a submodule's. */
  get hasGitDirApart(): boolean {
    return this.flags.some((flag) => LOCATION.test(flag));
  }

  /** Blocks until the command ends. It is for short local commands. */
  runSync(args: string[], { input, env, network, mostBytes = MOST_BYTES }: GitOptions = {}): GitResult {
    const options = {
      cwd: this.cwd,
      env: { ...this.env, ...env },
      input,
      timeout: network ? this.limits.silenceMs : undefined,
      maxBuffer: mostBytes,
      windowsHide: true,
    };
    const { pid, status, stdout, stderr, error } = spawnSync(this.program, [...this.flags, ...args], options);
    if (error && !pid) throw gitMissing(error);
    const cause = (error as NodeJS.ErrnoException | undefined)?.code;
    if (cause === 'ENOBUFS') throw tooMuchOutput(mostBytes);
    return { ok: status === 0, code: status, stdout, stderr: stderr.toString(), timedOut: cause === 'ETIMEDOUT' };
  }

  async run(args: string[], { input, env, network, mostBytes = MOST_BYTES }: GitOptions = {}): Promise<GitResult> {
    if (BLOCKING.has(args[args[0] === '-c' ? 2 : 0])) return this.runSync(args, { input, env, mostBytes });
    return new Promise((resolve, reject) => {
      // Its own process group lets a timeout end ssh and the like too, but would cut it off from a terminal's prompts.
      const detached = !!network && !this.limits.interactive && process.platform !== 'win32';
      const stdin = input === undefined ? 'ignore' : 'pipe';
      const child = spawn(this.program, [...this.flags, ...args], {
        cwd: this.cwd,
        env: { ...this.env, ...env },
        stdio: [stdin, 'pipe', 'pipe'],
        detached,
        windowsHide: true,
      });
      const [out, err]: [Buffer[], Buffer[]] = [[], []];
      const finish = (code: number | null, timedOut = false) => {
        clearTimeout(timer);
        resolve({ ok: code === 0, code, stdout: Buffer.concat(out), stderr: Buffer.concat(err).toString(), timedOut });
      };
      const giveUp = () => {
        try {
          const pid = child.pid as number;
          // On Windows, ending git alone would leave ssh and the like running.
          if (process.platform === 'win32')
            spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
          else process.kill(detached ? -pid : pid);
        } catch {
          // It ended in the same moment, and only a process that it left behind holds the pipes.
        }
        for (const stream of child.stdio) stream?.destroy();
        finish(child.exitCode, child.exitCode === null);
      };
      const timer = network ? setTimeout(giveUp, this.limits.silenceMs) : undefined;
      let size = 0;
      const keepIn = (chunks: Buffer[]) => (chunk: Buffer) => {
        size += chunk.length;
        timer?.refresh();
        if (size <= mostBytes) return void chunks.push(chunk);
        reject(tooMuchOutput(mostBytes));
        out.length = err.length = 0;
        giveUp();
      };
      child.stdout?.on('data', keepIn(out));
      child.stderr?.on('data', keepIn(err));
      child.stdin?.on('error', () => undefined).end(input);
      child.on('close', (code) => finish(code));
      child.on('error', (error) => {
        clearTimeout(timer);
        reject(gitMissing(error));
      });
    });
  }

  /** Starts a command that outlives this process, and whose failure is of no consequence. */
  background(args: string[]) {
    spawn(this.program, [...this.flags, ...args], {
      cwd: this.cwd,
      env: this.env,
      stdio: 'ignore',
      detached: true,
      windowsHide: true,
    })
      .on('error', () => undefined)
      .unref();
  }

  /** The output of a command that must succeed. */
  async bytes(args: string[], options?: GitOptions): Promise<Buffer> {
    const result = await this.run(args, options);
    if (!result.ok) throw storageError(gitMessage(result.stderr));
    return result.stdout;
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The output of a command that may fail, such as a look-up. */
  async maybe(args: string[], options?: GitOptions): Promise<string | undefined> {
    const result = await this.run(args, options);
    return result.ok ? result.stdout.toString().trimEnd() : undefined;
  }

  async contains(descendant: string, ancestor: string): Promise<boolean> {
    return (
      knownToContain(descendant, ancestor) ?? (await this.run(['merge-base', '--is-ancestor', ancestor, descendant])).ok
    );
  }

  async has(commit: string): Promise<boolean> {
    return (await this.run(['cat-file', '-e', `${commit}^{commit}`])).ok;
  }

  /** Reads blobs by id or `REVISION:PATH` with one process. It blocks, so that pure rules can ask for history as they go. */
  blobs(names: string[]): (string | undefined)[] {
    if (names.length === 0) return [];
    const { ok, stdout, stderr } = this.runSync(['cat-file', '--batch', '--buffer'], {
      input: `${names.join('\n')}\n`,
    });
    if (!ok) throw storageError(gitMessage(stderr));
    let at = 0;
    return names.map(() => {
      const start = stdout.indexOf(10, at) + 1;
      const size = / (\d+)\n$/.exec(stdout.toString('latin1', at, start))?.[1];
      at = size === undefined ? start : start + Number(size) + 1;
      return size === undefined ? undefined : stdout.toString('utf8', start, at - 1);
    });
  }
}
