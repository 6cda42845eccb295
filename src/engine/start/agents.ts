/** Which agent a run uses. It is named on the command line, in the config or by the person, and never guessed. */

import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PRESETS, presetProblem, presetsOnPath } from '../../agents/catalog.ts';
import { nameOfPreset, presetsAmong } from '../../agents/choice.ts';
import type { TurnAgent } from '../../agents/turn/run.ts';
import type { AgentSpec } from '../../agents/turn/types.ts';
import { configuredAgents, otherRoleAgents, withPresets } from '../../app/config/agents.ts';
import type { Session } from '../../app/session/session.ts';
import { invalid } from '../../core/errors.ts';
import type { Config, GoalState } from '../../core/model.ts';
import { clip, shellWord } from '../../core/text.ts';
import { replaceFile } from '../../system/files.ts';
import { isOnPath } from '../../system/programs.ts';
import type { RunContext } from '../supervisor/context.ts';
import type { RunInput } from '../supervisor/options.ts';
import { commandLine } from './input.ts';

/** The agent runs in a work tree of its own, so a path that was typed from the user's folder is made absolute. */
export function withAbsolutePaths(command: string[], cwd: string): string[] {
  const isPath = (word: string, index: number) =>
    (index === 0 ? /[/\\]/ : /^\.\.?[/\\]/).test(word) && existsSync(resolve(cwd, word));
  return command.map((word, index) => (isPath(word, index) ? resolve(cwd, word) : word));
}

function commandAgent({ command = [], acp }: RunInput, cwd: string): AgentSpec {
  const argv = withAbsolutePaths(command, cwd);
  return acp ? { acp: argv } : { argv };
}

/** A command after `--` may hold paths and keys of this machine, so it is remembered here and not in the config. */
const rememberedFile = ({ clone }: RunContext) => join(clone.folder, 'command.json');

async function askForPreset(run: RunContext, user: Session): Promise<AgentSpec[]> {
  const found = presetsOnPath(user.options.env).map(({ name }) => name);
  const chosen = found.length ? await run.hooks.ask?.('Which agent should do the work?', found) : undefined;
  if (chosen) {
    run.input.with = [chosen];
    return [{ preset: chosen }];
  }
  const line = (more: RunInput) => commandLine({ ...run.input, ...more }, user.options.goal_id);
  const onPath = found.length
    ? `These are on PATH: ${found.join(', ')}.`
    : `None of ${PRESETS.map(({ name }) => name).join(', ')} is on PATH.`;
  throw invalid(
    'no_agent_command',
    `No agent is named or configured. ${onPath}`,
    ...found.map((name) => line({ with: [name] })),
    line({ command: ['COMMAND'] }),
  );
}

async function requireRunnable(spec: AgentSpec, { launcher, options: { cwd, env } }: Session) {
  const problem = 'preset' in spec ? await presetProblem(spec.preset, cwd, launcher) : undefined;
  if (problem) throw problem;
  const words = 'argv' in spec ? spec.argv : 'acp' in spec ? spec.acp : undefined;
  const [program] = Array.isArray(words) ? words : [];
  if (program && !isOnPath(program, env))
    throw invalid(
      'agent_not_started',
      `The agent command "${clip(program, 200)}" is no program on PATH.`,
      'loopx run --help',
    );
}

export async function chooseAgents(run: RunContext, user: Session, config: Config): Promise<TurnAgent[]> {
  const { input, named } = run;
  if (named) return named.agents;
  const typed: AgentSpec[] = input.command?.length
    ? [commandAgent(input, user.options.cwd)]
    : input.with?.length
      ? configuredAgents({ agent: withPresets(config.agent, input.with) })
      : [];
  const remembered = (): AgentSpec[] =>
    existsSync(rememberedFile(run)) ? JSON.parse(readFileSync(rememberedFile(run), 'utf8')) : [];
  const agents =
    [typed, configuredAgents(config), remembered()].find(({ length }) => length) ?? (await askForPreset(run, user));
  const presets = presetsAmong([...agents, ...otherRoleAgents(config)]);
  for (const spec of [
    ...agents.filter((each) => !('preset' in each)),
    ...presets.map(({ name }) => ({ preset: name })),
  ])
    await requireRunnable(spec, user);
  run.notice(...presets.flatMap((preset) => preset.whoPays?.(user.options.env) ?? []));
  if (input.command?.length) replaceFile(rememberedFile(run), JSON.stringify(typed));
  return agents;
}

/** Until an agent has had a turn, a new `--with` is pinned, so that a slip in a model's name does not stay in the config. */
export const mayHaveWrongModel = ({ progress }: GoalState, config: Config) =>
  !progress.usage?.turns && configuredAgents(config).some((spec) => 'preset' in spec && spec.model);

export function describeAgent(spec: TurnAgent): string {
  if ('driver' in spec) return spec.livesInChat ? 'your chat' : 'its host';
  const command =
    'preset' in spec ? nameOfPreset(spec) : 'acp' in spec ? spec.acp : 'run' in spec ? spec.run : spec.argv;
  return Array.isArray(command) ? command.map(shellWord).join(' ') : command;
}
