/** Runs a job's agent in its work tree, and makes its loopx calls for it meanwhile. */

import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withInstructions } from '../../app/packet/instructions.ts';
import type { RelayedCall, RelayReply } from '../../app/session/relay.ts';
import { ENDS_TURN, RELAY_FOLDER, RELAY_WORK_TREE } from '../../app/session/relay.ts';
import type { Session } from '../../app/session/session.ts';
import { EXIT, LoopxError, messageOf, refused } from '../../core/errors.ts';
import { findingsIn, type TypedFindings } from '../../core/goal/audit.ts';
import { typedId } from '../../core/ids.ts';
import type { Usage } from '../../core/limits/usage.ts';
import type { TurnResult } from '../../core/model.ts';
import { reasonsIn } from '../../core/proof/proof.ts';
import { redacted, withoutSecrets } from '../../core/secrets.ts';
import { clip, shellWord } from '../../core/text.ts';
import { durationMs, parseTime } from '../../core/time.ts';
import { withOutcome } from '../../core/turn/outcome.ts';
import { authorVariables } from '../../git/settings.ts';
import { replaceFile } from '../../system/files.ts';
import { tailOf } from '../../system/log-file.ts';
import { serveRequests } from '../../system/mailbox.ts';
import type { AwakeTimer } from '../../system/timer.ts';
import { awakeTimer } from '../../system/timer.ts';
import type { AgentOutcome } from '../agent/run-agent.ts';
import {
  agentFailure,
  configuredCommands,
  DEFAULT_TURN_TIMEOUT,
  GRACE_MS,
  isHostProgram,
  runAgentProgram,
  stallMsOf,
} from '../agent/run-agent.ts';
import { withStatedUsage } from '../agent/stated-usage.ts';
import { turnEnv } from '../agent/turn-env.ts';
import { TurnFiles } from '../agent/turn-files.ts';
import { takeConversation } from './conversations.ts';
import { isInChat, type Workplace, workInChat } from './in-chat.ts';
import type { JobTurn } from './job-turn.ts';
import { asksForTurn, isAgentsCall, onlyReads } from './relayed-calls.ts';
import { inRole } from './run-role.ts';
import { folderToStartIn } from './starting-folder.ts';

/** A folder for the agent's PATH whose `loopx` is this very program, also where it was started through npx. */
function commandFolder(folder: string, loopx: string[]): string {
  const bin = join(folder, 'bin');
  // Git, and an agent whose shell is Git Bash, need the shell script on Windows too.
  const shell = `#!/bin/sh\nexec ${loopx.map(shellWord).join(' ')} "$@"\n`;
  const batch = `@${loopx.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ')} %*\r\n`;
  const scripts = { loopx: shell, 'git-loopx': shell, ...(process.platform === 'win32' && { 'loopx.cmd': batch }) };
  for (const [name, script] of Object.entries(scripts)) {
    const file = join(bin, name);
    if (existsSync(file) && readFileSync(file, 'utf8') === script) continue;
    replaceFile(file, script);
    chmodSync(file, 0o755);
  }
  return bin;
}

/** The input of such a call. */
type Offer = TurnResult & TypedFindings & Usage & { retry_at?: string };

export interface AgentRequest {
  /** The packet, given the files through which the agent answers. */
  packet(files: TurnFiles): Promise<string>;
  /** What to ask a preset or ACP agent that has stopped, given its result so far and its last message. */
  followUp?(result: TurnResult, message: string): string | undefined;
  /** `review` is a reviewer within a Todo's turn. It may read the state, and change nothing in it. */
  role?: 'review';
  maxCostUsd?: number;
}

export const runJobAgent = (job: JobTurn, place: Workplace, request: AgentRequest) =>
  inRole(job, () => runInWorkplace(job, place, request));

async function runInWorkplace(job: JobTurn, place: Workplace, request: AgentRequest): Promise<AgentOutcome> {
  const { served, turn, agentId, spec } = job;
  const { clone, hooks, input, named } = served.run;
  const { tree } = place;
  const chat = isInChat(job) ? named?.user : undefined;
  const { config, launcher } = served.session;
  // A chat may write only inside the user's project.
  const folder = chat ? join(chat.local.folder, 'turn') : `${tree.top}.files`;
  const files = new TurnFiles(folder);
  const prompt = withInstructions(await request.packet(files), tree.top);
  const { secrets } = launcher;

  const [lingered, stopCalls] = [new AbortController(), new AbortController()];
  let offer: Offer | undefined;
  let hasWritten = false;
  let grace: AwakeTimer | undefined;
  const session: Session = served.sessionIn(tree).with({
    actor: { kind: 'agent', id: agentId, host: 'loopx run' },
    signal: stopCalls.signal,
  });

  const answer = async (call: RelayedCall): Promise<RelayReply> => {
    if (request.role === 'review' && !onlyReads(call))
      throw refused(
        'runner_finishes',
        'A reviewer changes nothing. Write your verdict to LOOPX_RESULT_FILE.',
        'loopx status',
      );
    if (asksForTurn(call)) return { text: `Your turn has been started for you.\n\n${prompt}` };
    // The work is judged once the agent has exited, so such a call is only noted.
    if (ENDS_TURN.includes(call.name) && (call.name !== 'todo done' || typedId(String(call.input.id)) === turn.todo)) {
      if ('driver' in spec && spec.verifies)
        throw refused(
          'runner_finishes',
          'The runner ends this turn, once the host has verified the work. Leave a note, and stop.',
          'loopx todo note TODO "WHAT YOU DID AND WHY"',
        );
      const { retry_at } = call.input as Offer;
      const done = call.name === 'todo done' || undefined;
      offer = withOutcome({ done, ...call.input, retry_at: retry_at && parseTime(retry_at) });
      // A chat is the person's, so it is not cut off.
      if (!chat) grace ??= awakeTimer(GRACE_MS[isHostProgram(spec) ? 'host' : 'command'], () => lingered.abort());
      return { text: 'Noted. Stop now: loopx runs the checks and records the turn once you have exited.' };
    }
    // A confined agent must not have us read a file for it.
    if (!isAgentsCall(call) || !hooks.relay || 'file' in call.input)
      throw refused(
        'runner_finishes',
        `The runner sees to that, so an agent cannot call "${call.name}".`,
        'loopx status',
      );
    hasWritten ||= !onlyReads(call);
    // An agent may read any Goal, and writes only to its own.
    const goal_id = (onlyReads(call) && call.goal_id) || served.id;
    if (call.goal_id && typedId(call.goal_id) !== typedId(goal_id))
      throw refused(
        'goal_mismatch',
        `This turn belongs to Goal "${served.id}", and can change no other.`,
        'loopx status',
      );
    // In another Goal it is no agent, and only a reader.
    const reader =
      typedId(goal_id) === served.id ? {} : { actor: { kind: 'ci', id: agentId, host: 'loopx run' } as const };
    return { result: await hooks.relay(session.with({ goal_id, ...reader }), call).finally(served.run.wake) };
  };
  const stopServing = serveRequests<RelayedCall>(join(folder, 'relay'), (call) =>
    answer({ ...call, input: withoutSecrets(call.input, secrets) }).catch((thrown: unknown) => {
      const { code, message, exit, next, action, facts } =
        thrown instanceof LoopxError
          ? thrown
          : new LoopxError('internal', redacted(messageOf(thrown)), { exit: EXIT.bug });
      return { error: { code, message, exit, next, action, facts } };
    }),
  );

  const identity = {
    ...turnEnv(served.id, agentId, turn, request.role),
    ...(!chat && { [RELAY_FOLDER]: join(folder, 'relay'), [RELAY_WORK_TREE]: tree.top }),
  };
  const [command, ...args] = hooks.loopx ?? [];
  const run = () =>
    runAgentProgram(spec, {
      prompt,
      conversation: job.todo && job.role !== 'review' ? takeConversation(job, job.todo) : undefined,
      repo: (chat ?? tree).repo,
      cwd: chat ? chat.repo.top : join(tree.top, folderToStartIn(job, tree)),
      files,
      launcher: (chat ?? tree).launcher,
      purpose: {
        keep: config.agent?.env,
        defaults: authorVariables(clone.author),
        variables: identity,
        reach: { write: [folder, join(folder, 'relay')] },
        programs: hooks.loopx,
        firstOnPath: hooks.loopx && commandFolder(clone.folder, hooks.loopx),
      },
      hasCalledLoopx: () => hasWritten || !!offer,
      followUp(message) {
        const { result, resultError } = files.read(secrets);
        const question = resultError ? undefined : request.followUp?.({ ...result, ...resultIn(offer) }, message);
        if (question) grace?.cancel();
        return question;
      },
      log: job.log,
      timeoutMs: durationMs(input.timeout ?? config.agent?.timeout ?? DEFAULT_TURN_TIMEOUT),
      stallMs: stallMsOf(spec, job.goal.stall ?? config.stall),
      signal: AbortSignal.any([job.signal, lingered.signal]),
      checks: configuredCommands(config),
      allow: config.agent?.allow ?? [],
      writableFolders: [folder, ...(!chat && folderToStartIn(job, tree) ? [tree.top] : [])],
      mcpServer: command ? { command, args: [...args, 'mcp'], env: identity } : undefined,
      maxCostUsd: request.maxCostUsd ?? turn.reserved_usd,
      onProgress(progress) {
        if (isHostProgram(spec)) grace?.restart();
        job.show(progress);
      },
    });
  const outcome = await (chat ? workInChat(job, chat, place, join(folder, 'relay'), run) : run()).finally(async () => {
    grace?.cancel();
    stopCalls.abort();
    await stopServing();
  });
  if (outcome.warning) served.run.notice(outcome.warning);
  // A plain command's last message is the end of what it printed.
  if (outcome.ok && ('argv' in spec || 'run' in spec)) outcome.summary ??= tailOf(job.log, 3).trim() || undefined;
  return offer ? withOffer(job, outcome, offer) : outcome;
}

/** What a call that ends the turn says, in the terms of a result file. */
function resultIn(offer: Offer = {}): TurnResult {
  const { outcome, done, wip } = offer;
  const findings = findingsIn(offer);
  return {
    ...(outcome && { outcome, done, wip }),
    ...reasonsIn(offer),
    ...(findings.length > 0 && { findings }),
  };
}

/** Once the agent has ended its turn, how its process ends changes nothing. */
function withOffer({ spec, signal }: JobTurn, outcome: AgentOutcome, offer: Offer): AgentOutcome {
  const { summary, retry_at } = offer;
  return {
    ...outcome,
    ok: !signal.aborted,
    summary: summary ? clip(redacted(summary), 8000) : outcome.summary,
    result: { done: false, ...outcome.result, ...resultIn(offer) },
    usage: { ...outcome.usage, ...withStatedUsage(spec, outcome.usage, offer) },
    limit: retry_at ? { message: 'The usage limit is reached.', retry_at } : outcome.limit,
  };
}

/** The error with which a turn is cut short, unless what the agent left is to be judged. */
export function reasonNotToJudge(job: JobTurn, outcome: AgentOutcome, hasLeftWork: boolean): unknown {
  if (job.signal.aborted) return job.signal.reason;
  if (outcome.stoppedByPerson && !outcome.ok) return new LoopxError('interrupted', 'A person stopped the agent.');
  const isJudged = outcome.ok || outcome.reachedMaxCost || (outcome.stopped === 'stall' && hasLeftWork);
  return isJudged ? undefined : agentFailure(outcome, job.log);
}
