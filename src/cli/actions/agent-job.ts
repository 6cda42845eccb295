/** One job of the agent workflow: it gets loopx, runs it, and records that it has ended. */

// biome-ignore lint/style/noRestrictedImports: it starts loopx itself
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Session } from '../../app/session/session.ts';
import { machineOf } from '../../core/agent-jobs/capacity.ts';
import { endJob } from '../../core/agent-jobs/dispatch.ts';
import { EXIT, messageOf } from '../../core/errors.ts';
import { REDACTED, redacted, secretValuesIn } from '../../core/secrets.ts';
import { capacityOf } from '../../forge/github/agent-jobs/job.ts';
import { fetchProgram, PROGRAM_ENTRY } from '../../forge/github/agent-jobs/program.ts';

/** Through these files, one step changes the steps after it, which hold tokens. */
const STEP_FILES = /^GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)$/;
const KEPT_OUTPUT = 100_000;

/** A hosted runner's git knows no author. GitHub shows commits with this one as made by Actions. */
const BOT_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'github-actions[bot]'],
    [`GIT_${role}_EMAIL`, '41898282+github-actions[bot]@users.noreply.github.com'],
  ]),
);

interface Outcome {
  ok: boolean;
  /** The job is being cancelled, and has only seconds left. */
  isCancelled?: boolean;
  lastWords: string;
}

/** The action builds loopx beside this program. Otherwise the workflow names a commit. */
async function programFolder({ repo, options: { env } }: Session): Promise<string> {
  if (!env.LOOPX_PROGRAM) return dirname(process.argv[1] ?? '');
  const folder = mkdtempSync(join(env.RUNNER_TEMP || tmpdir(), 'loopx-'));
  await fetchProgram(repo.git, env.LOOPX_PROGRAM, folder);
  return folder;
}

function environmentOf(session: Session, job: number): NodeJS.ProcessEnv {
  // A secret that is not set arrives as empty text, which some agents would take for their key.
  const kept = Object.entries(session.options.env).filter(([name, value]) => value && !STEP_FILES.test(name));
  const identity = session.repo.config.has('user.email') ? {} : BOT_IDENTITY;
  return {
    ...identity,
    ...Object.fromEntries(kept),
    LOOPX_MACHINE: machineOf(job),
    LOOPX_JOBS: String(capacityOf(session).jobs),
  };
}

async function runLoopx(session: Session, job: number, args: string[], isQuiet: boolean): Promise<Outcome> {
  const entry = join(await programFolder(session), PROGRAM_ENTRY);
  // Actions takes commands from what a step prints, and what follows holds the words of agents and issues.
  const resume = randomUUID();
  console.log(`::stop-commands::${resume}`);
  const env = environmentOf(session, job);
  const child = spawn(process.execPath, [entry, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  let [said, isCancelled] = ['', false];
  if (isQuiet) console.log('The state is private and this log is public, so what loopx prints is left out.');
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => isQuiet || process.stdout.write(text));
  child.stderr.on('data', (text: string) => {
    said = (said + text).slice(-KEPT_OUTPUT);
  });
  const cancel = (signal: NodeJS.Signals) => {
    isCancelled = true;
    child.kill(signal);
  };
  process.on('SIGINT', cancel).on('SIGTERM', cancel);
  const [code] = await once(child, 'close');
  process.off('SIGINT', cancel).off('SIGTERM', cancel);
  console.log(`\n::${resume}::`);
  return { ok: code === EXIT.ok || code === EXIT.idle, isCancelled, lastWords: said };
}

/** The end of the output, for a question that anybody who sees the repository may read. */
function reportOf(env: NodeJS.ProcessEnv, lastWords: string): string {
  const masked = secretValuesIn(env).reduce((text, value) => text.replaceAll(value, REDACTED), lastWords);
  const lines = masked.trim().split('\n').slice(-3).join(' ');
  const log = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  return `The last job (${log}) ended with: ${redacted(lines).slice(-600)}`;
}

export async function runAgentJob(session: Session, args: string[], { isQuiet = false } = {}): Promise<Outcome> {
  const { env } = session.options;
  const job = Number(env.LOOPX_JOB) || 1;
  const outcome = await runLoopx(session, job, args, isQuiet).catch((error: unknown): Outcome => {
    console.log(messageOf(error));
    return { ok: false, lastWords: messageOf(error) };
  });
  if (outcome.isCancelled) return outcome;
  const ended = { dispatch: env.LOOPX_DISPATCH ?? '', job, why: reportOf(env, outcome.lastWords) };
  // The sync that follows starts this job's successor, if work remains.
  await session.with({ postsToForge: true }).write('github job', ended, (tx) => endJob(tx, ended) ?? {});
  return outcome;
}
