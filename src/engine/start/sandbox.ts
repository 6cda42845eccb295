/** Sees, before any model is called, that a Goal's agents can work inside the sandbox, and says how it is set. */

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { presetsAmong } from '../../agents/choice.ts';
import type { Preset } from '../../agents/preset.ts';
import { ANSWER_MS, outputOf } from '../../agents/program.ts';
import { confinementOf } from '../../agents/turn/confinement.ts';
import { requireSensibleAllowances, sandboxChoice } from '../../app/session/sandbox.ts';
import type { Session } from '../../app/session/session.ts';
import { invalid } from '../../core/errors.ts';
import { unique } from '../../core/model.ts';
import { joinAllowances, MODE_SETTING } from '../../core/sandbox.ts';
import { listed, oneLine } from '../../core/text.ts';
import { withheldKeys } from '../../exec/environment.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { allAgentsOf } from '../agent/role-agent.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { describeAgent } from './agents.ts';

/** Why a host works outside the sandbox and not inside. Nothing, if the sandbox makes no difference to it. */
async function hostProblem(served: ServedGoal, sandbox: Sandbox, { name, program, loginProbe }: Preset) {
  const { config, launcher } = served.session;
  const cwd = join(served.folder, 'probe');
  mkdirSync(cwd, { recursive: true });
  const launch = {
    cwd,
    timeoutMs: ANSWER_MS,
    ...confinementOf({ preset: name }, launcher.policy.env),
    keep: config.agent?.env,
  };
  const failureOf = async (args: string[]) =>
    (await outputOf(launcher.allowing(config.sandbox), { ...launch, role: 'agent', run: [program, ...args] })).failure;
  for (const args of [...(loginProbe ? [loginProbe] : []), ['--version']]) {
    const failure = await failureOf(args);
    if (!failure) return undefined;
    if (await sandbox.during({ outside: true }, () => failureOf(args))) continue;
    const what = args === loginProbe ? 'is signed in' : 'starts';
    return `${program} ${what} only outside the sandbox. Inside, ${oneLine(failure, 400)}`;
  }
  return undefined;
}

async function requireWorkingHost(served: ServedGoal, sandbox: Sandbox, preset: Preset) {
  const { hooks, clone } = served.run;
  const problem = await hostProblem(served, sandbox, preset);
  if (!problem) return;
  const message = `${problem}\nGive it a key in ${preset.keyVariables[0]}, or name the files that it lacks under sandbox.read in the config.`;
  if (
    (await hooks.ask?.(`${message}\nOr go on without the sandbox, now and later in this clone?`, ['no', 'yes'])) !==
    'yes'
  )
    throw invalid('sandbox_blocks', message, `git config ${MODE_SETTING} off`);
  await clone.user.git.text(['config', MODE_SETTING, 'off']);
  sandbox.mode = 'off';
}

/** What is unusual about the sandbox for this Goal, a line for each thing. */
function unusualLines({ session, agents, run }: ServedGoal, sandbox: Sandbox): string[] {
  const allowed = Object.entries(joinAllowances(session.config.sandbox, sandbox.allowed));
  const ofAgents = agents.flatMap((spec) => {
    if ('driver' in spec && spec.livesInChat) return [];
    const { isModelKnown, hasOwnSandbox } =
      'driver' in spec ? { isModelKnown: false, hasOwnSandbox: false } : confinementOf(spec, run.clone.userEnv);
    const name = oneLine(describeAgent(spec), 80);
    if (hasOwnSandbox) return `${name} is left to its own sandbox`;
    return isModelKnown || run.named ? [] : `the network is open to ${name}, whose model is not known`;
  });
  return [
    ...allowed.flatMap(([kind, names]) => (names.length ? `${kind}: ${oneLine(names.join(', '), 2000)}` : [])),
    ...ofAgents,
  ];
}

/** loopx cannot know which key a program of the user's own needs, so it names those that the program will lack. */
function announceWithheldKeys({ session, agents, run }: ServedGoal) {
  const { launcher, config } = session;
  const withheld = agents.flatMap((spec) => {
    const confinement = 'driver' in spec ? undefined : confinementOf(spec, run.clone.userEnv);
    if (!confinement || confinement.hosts.length > 0) return [];
    return withheldKeys(launcher.policy, { ...confinement, role: 'agent', keep: config.agent?.env });
  });
  if (withheld.length === 0) return;
  const names = oneLine(listed(unique(withheld).sort(), 10));
  run.notice(`The agent does not get ${names}. If it needs one, name that under agent.env in the config.`);
}

/** Throws if a path in the config makes no sense, or if a host works only outside and the person does not go on. */
export async function prepareSandbox(served: ServedGoal, user: Session) {
  const { run, session } = served;
  const { sandbox } = run.clone;
  if (sandbox) requireSensibleAllowances(sandbox, session);
  if (!run.named) announceWithheldKeys(served);
  for (const preset of presetsAmong(allAgentsOf(served)))
    if (sandbox && sandbox.mode !== 'off') await requireWorkingHost(served, sandbox, preset);
  if (!sandbox || sandbox.mode === 'off') {
    const { by = `git config ${MODE_SETTING}` } = sandboxChoice(user, run.input.sandbox);
    if (!run.named) run.notice(`The sandbox is off, by ${by}: agents and checks can read and change all that you can.`);
    return;
  }
  const lines = unusualLines(served, sandbox);
  const who =
    sandbox.mode === 'agent'
      ? 'Agents run in the sandbox, and checks outside it'
      : 'Agents and checks run in the sandbox';
  // A named agent's runner may be started for every turn, and says only what is unusual.
  if (lines.length || !run.named)
    run.notice([`${who}${lines.length ? ', with these exceptions:' : '.'}`, ...lines].join('\n  '));
}
