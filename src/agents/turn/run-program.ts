import { oneLine, shellWord } from '../../core/text.ts';
import type { Command, CommandExit } from '../../exec/command.ts';
import { withheldKeys } from '../../exec/environment.ts';
import type { Env } from '../../system/env.ts';
import { PRESETS, presetOf, presetRunBy } from '../catalog.ts';
import { againAfterCollision } from './collision.ts';
import { confinementOf } from './confinement.ts';
import { watchLingering } from './lingering.ts';
import { OutputReader } from './output.ts';
import { agentPurpose, readingOf } from './purpose.ts';
import { HostReport } from './report.ts';
import { resultOf } from './result.ts';
import type { AgentResult, AgentSpec, PresetAgent, TurnRequest } from './types.ts';
import { unknownModelIn } from './unknown-model.ts';

/** Puts the flag for the agent's model last, though before a `-` that stands for standard input. */
function withModel(argv: string[], { preset, model }: PresetAgent): string[] {
  const { modelFlag } = presetOf(preset);
  return model && modelFlag ? argv.toSpliced(argv.at(-1) === '-' ? -1 : argv.length, 0, modelFlag, model) : argv;
}

/** What a host's figures will include of a conversation that it continues. */
const countedEarlier = (spec: AgentSpec, { conversation }: TurnRequest) =>
  ('preset' in spec && presetOf(spec.preset).reportsWholeConversation && conversation?.usage) || {};

function presetCommand(spec: PresetAgent, turn: TurnRequest) {
  const { command, continuing } = presetOf(spec.preset);
  // Claude Code reports the cost of the whole conversation, but holds only this run's cost against its cap.
  const { argv, ...rest } = command(turn);
  const chosen = withModel(argv, spec);
  const { conversation, cwd } = turn;
  if (!conversation || !continuing) return { ...rest, argv: chosen };
  return { ...rest, argv: continuing(chosen, conversation.id, conversation.cwd === cwd ? undefined : cwd) };
}

/** The id goes onto a command line, where it must not be taken for a flag. */
function conversationIn({ conversation: id = '', reported, countedEarlier }: HostReport, cwd: string) {
  // A run that is turned away at a usage limit reports nothing, and the host still counts on from the earlier figures.
  const usage = reported.cost_usd || reported.output_tokens ? reported : countedEarlier;
  return /^\w[\w.:-]{0,200}$/.test(id) ? { id, cwd, usage } : undefined;
}

/** What to start for an agent, and how it gets the prompt. */
function commandFor(spec: AgentSpec, turn: TurnRequest): Pick<Command, 'run' | 'input'> & { env?: Env } {
  if ('acp' in spec) {
    const flags = presetRunBy(spec.acp)?.acpFlags?.(turn) ?? [];
    return {
      run: Array.isArray(spec.acp) ? [...spec.acp, ...flags] : [spec.acp.trim(), ...flags.map(shellWord)].join(' '),
    };
  }
  if ('run' in spec) return { run: spec.run, input: turn.prompt };
  const { argv, packet, env } = 'preset' in spec ? presetCommand(spec, turn) : { ...spec, env: undefined };
  return packet === 'argument' ? { run: [...argv, turn.prompt], env } : { run: argv, input: turn.prompt, env };
}

/** A host's own word on how the turn went outranks its exit code: Pi exits with 0 after a failed model call. */
function asReported(exit: CommandExit, { failure }: HostReport, lingered: boolean): CommandExit {
  if (failure && (exit.ok || lingered)) return { ok: false, how: 'reported a failure' };
  return lingered ? { ok: true, how: 'finished, and was stopped because it did not exit' } : exit;
}

/** Starts an agent's program for one turn, and reads what it prints. */
export async function runProgram(spec: AgentSpec, request: TurnRequest): Promise<AgentResult> {
  if (!('preset' in spec)) return launch(spec, request);
  const { acp } = presetOf(spec.preset);
  const result = await launch(acp ? { acp: withModel(acp, spec) } : spec, request);
  return { ...result, unknownModel: spec.model && unknownModelIn(result) };
}

const launch = (spec: AgentSpec, request: TurnRequest) =>
  againAfterCollision(spec, request.signal, () => launchOnce(spec, request));

async function launchOnce(spec: AgentSpec, request: TurnRequest): Promise<AgentResult> {
  const confinement = confinementOf(spec, request.launcher.policy.env);
  const turn = { ...request, isConfined: request.launcher.confines({ role: 'agent', ...confinement }) };
  const { cwd, log, timeoutMs, stall, signal, onProgress } = turn;
  const { run, input, env: commandEnv } = commandFor(spec, turn);
  const preset = presetRunBy(run);
  const started = PRESETS.filter(({ needs }) => confinement.hosts.includes(needs));
  const hostsEnv = Object.assign(
    {},
    ...started.flatMap((each) => [each.variablesFor?.(turn.launcher.policy.env), turn.isConfined && each.confinedEnv]),
  );
  // OpenCode takes its folder from PWD.
  const purpose = agentPurpose(turn, { defaults: preset?.env, variables: { ...hostsEnv, ...commandEnv, PWD: cwd } });
  const { mask, timeZone } = readingOf(turn);
  const showLine = (line: string) => onProgress?.({ line: oneLine(mask(line), 200) });
  let newest: string | undefined;
  /** Of the lines that arrive together, nobody could see any but the last. */
  const showNewest = (line: string) => {
    if (newest === undefined)
      queueMicrotask(() => {
        showLine(newest ?? '');
        newest = undefined;
      });
    newest = line;
  };
  const report = new HostReport((progress) => (progress.line ? showLine(progress.line) : onProgress?.(progress)));
  report.countedEarlier = countedEarlier(spec, turn);
  const output = new OutputReader(preset ? [preset] : PRESETS, report);
  const acp = 'acp' in spec ? (await import('./acp/client.ts')).acpClient(turn, report) : undefined;
  // A host that prints events has only warnings in its other lines.
  const showsPlainLines = !acp && !('preset' in spec && preset?.readEvent);

  // A script may go on to other work after a host has finished, so only a host that was started directly is stopped.
  const lingered = new AbortController();
  const lingering = preset && watchLingering(report, () => lingered.abort());
  const interrupted = acp?.cancelled ?? signal;
  try {
    const exit = await turn.launcher.run({
      ...purpose,
      ...confinement,
      programs: [...confinement.programs, ...(purpose.programs ?? [])],
      ...{ run, input, cwd, log, timeoutMs, stall },
      signal: interrupted ? AbortSignal.any([interrupted, lingered.signal]) : lingered.signal,
      talk: acp && ((streams) => acp.talk(streams, lingering?.update)),
      skim: (lines) => output.skim(lines),
      onLine(line, stream) {
        const text = output.read(line, stream);
        if (showsPlainLines && text) showNewest(text);
        lingering?.update();
      },
    });
    const hostExit = preset ? asReported(exit, report, lingered.signal.aborted) : exit;
    const { closingLines } = output;
    // A host that prints no events prints its last message.
    if (exit.ok && 'preset' in spec && !preset?.readEvent) report.message(closingLines.join('\n'));
    const result = resultOf({
      exit: acp?.judge(exit) ?? hostExit,
      report,
      closingLines,
      now: Date.now(),
      timeZone,
      mask,
    });
    const withheld = result.error ? withheldKeys(turn.launcher.policy, { ...purpose, ...confinement }) : [];
    const missed = withheld.filter((name) => result.error?.includes(name));
    return {
      ...result,
      ...(missed.length > 0 && { missedVariables: missed }),
      conversation: conversationIn(report, cwd),
      ...(exit.refusedHosts && { refusedHosts: exit.refusedHosts }),
    };
  } finally {
    lingering?.cancel();
    acp?.close();
  }
}
