import { spawn, spawnSync } from 'node:child_process';
import { LoopxError } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine } from '../core/text.ts';
import { storageError } from '../system/storage-error.ts';

export type Env = Record<string, string | undefined>;

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** The command talks to a remote, and is ended when it has been silent for too long. */
  network?: boolean;
}

export interface GitResult {
  ok: boolean;
  code: number | null;
  stdout: Buffer;
  stderr: string;
  timedOut: boolean;
}

/** None of the user's hooks fire, no upkeep starts by itself, and what is written reaches the disk. */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsync=objects,reference',
  'maintenance.auto=false',
  'log.showSignature=false',
].flatMap((setting) => ['-c', setting]);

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

const missing = (error: Error) =>
  new LoopxError('git_missing', `Git could not be started (${error.message}). Install git 2.36 or later.`, {
    next: ['git --version'],
  });

/** These end sooner than Node sets up the streams for them, so they are waited for in place. */
const QUICK = new Set<string | undefined>(['rev-parse', 'config', 'for-each-ref', 'update-ref']);

/** The user's own git, spawned directly: a wrapper library costs more to load than a whole read takes. */
export class Git {
  private readonly env: Env;

  constructor(
    readonly cwd: string,
    env: Env,
    private readonly limits: { silenceMs: number; interactive?: boolean },
  ) {
    this.env = {
      ...(limits.interactive ? {} : { GIT_TERMINAL_PROMPT: '0' }),
      ...env,
      LC_ALL: 'C',
      LANGUAGE: 'C',
      GIT_OPTIONAL_LOCKS: '0',
    };
  }

  at(cwd: string) {
    return new Git(cwd, this.env, this.limits);
  }

  /** Blocks until the command ends. It is for short local commands. */
  runSync(args: string[], { input, env }: GitOptions = {}): GitResult {
    const options = {
      cwd: this.cwd,
      env: { ...this.env, ...env },
      input,
      maxBuffer: Number.POSITIVE_INFINITY,
      windowsHide: true,
    };
    const { pid, status, stdout, stderr, error } = spawnSync('git', [...SETTINGS, ...args], options);
    if (error && !pid) throw missing(error);
    return { ok: status === 0, code: status, stdout, stderr: stderr.toString(), timedOut: false };
  }

  async run(args: string[], { input, env, network }: GitOptions = {}): Promise<GitResult> {
    if (QUICK.has(args[args[0] === '-c' ? 2 : 0])) return this.runSync(args, { input, env });
    return new Promise((resolve, reject) => {
      // Its own process group lets a timeout end ssh and the like too, but would cut it off from a terminal's prompts.
      const detached = !!network && !this.limits.interactive && process.platform !== 'win32';
      const stdin = input === undefined ? 'ignore' : 'pipe';
      const child = spawn('git', [...SETTINGS, ...args], {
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
          process.kill(detached ? -(child.pid as number) : (child.pid as number));
        } catch {
          // It ended in the same moment, and only a process that it left behind holds the pipes.
        }
        for (const stream of child.stdio) stream?.destroy();
        finish(child.exitCode, child.exitCode === null);
      };
      const timer = network ? setTimeout(giveUp, this.limits.silenceMs) : undefined;
      child.stdout?.on('data', (chunk: Buffer) => out.push(chunk) && timer?.refresh());
      child.stderr?.on('data', (chunk: Buffer) => err.push(chunk) && timer?.refresh());
      child.stdin?.on('error', () => undefined).end(input);
      child.on('close', (code) => finish(code));
      child.on('error', (error) => {
        clearTimeout(timer);
        reject(missing(error));
      });
    });
  }

  /** Starts a command that outlives this process, and whose failure is of no consequence. */
  background(args: string[]) {
    spawn('git', [...SETTINGS, ...args], {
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
    return descendant === ancestor || (await this.run(['merge-base', '--is-ancestor', ancestor, descendant])).ok;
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
