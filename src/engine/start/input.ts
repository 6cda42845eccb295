import { presetAgent } from '../../agents/choice.ts';
import { invalid } from '../../core/errors.ts';
import { redacted } from '../../core/secrets.ts';
import { clip, required, shellWord } from '../../core/text.ts';
import { durationMs } from '../../core/time.ts';
import { MOST_JOBS } from '../../core/turn/job.ts';
import type { Git } from '../../git/git.ts';
import { gitVersion } from '../../git/version.ts';
import type { RunInput } from '../supervisor/options.ts';

const OLDEST_GIT = [2, 38] as const;

const usage = (message: string) => invalid('invalid_input', message, 'loopx run --help');

/** Refuses flags that cannot be meant, before anything is touched. */
export function requireValidInput(input: RunInput, goalId: string | undefined) {
  const { objective, plan, all, jobs = 1, command = [] } = input;
  if (jobs < 1 || jobs > MOST_JOBS) throw usage(`-j must be from 1 to ${MOST_JOBS}.`);
  if (all && (objective !== undefined || plan || goalId))
    throw usage('--all serves the Goals that are open, so it goes with no objective, --plan or --goal-id.');
  if (all && (input.into || input.from))
    throw usage('--into and --from are for one Goal, so they do not go with --all.');
  if (input.with?.length && command.length) throw usage('Give --with or a command after --, not both.');
  if (input.acp && command.length === 0) throw usage("--acp needs the agent's command after --.");
  if (objective !== undefined) required(objective, 'The objective');
  for (const flag of ['test', 'setup', 'build', 'from', 'into'] as const)
    if (input[flag] !== undefined) required(input[flag], `--${flag}`);
  for (const duration of [input.timeout, input.max_time]) if (duration !== undefined) durationMs(duration);
  if (input.budget_usd === 0) throw usage('--budget must be more than 0.');
  for (const name of input.with ?? []) presetAgent(name);
}

/** Landing merges without a work tree, which older versions of git cannot. */
export async function requireNewEnoughGit(git: Git) {
  const { text: version, isNewEnough } = await gitVersion(git, OLDEST_GIT);
  if (!isNewEnough)
    throw invalid(
      'git_missing',
      `"loopx run" needs git ${OLDEST_GIT.join('.')} or later, and this is ${version}.`,
      'git --version',
    );
}

/** The command line of this run with some flags added or replaced, for a refusal to suggest. */
export function commandLine(input: RunInput, goalId?: string): string {
  const flag = (name: string, value: string | number | undefined) => (value === undefined ? [] : [name, String(value)]);
  const words = [
    ...(input.objective === undefined ? [] : [clip(input.objective, 1000)]),
    ...flag('--plan', input.plan),
    ...flag('--goal-id', goalId),
    ...(input.with ?? []).flatMap((name) => flag('--with', name)),
    ...flag('-j', input.jobs),
    ...(['test', 'setup', 'build', 'from', 'into', 'sandbox', 'timeout'] as const).flatMap((name) =>
      flag(`--${name}`, input[name]),
    ),
    ...flag('--budget', input.budget_usd),
    ...flag('--max-time', input.max_time),
    ...(['all', 'review', 'approve_plan', 'until_idle', 'acp', 'public'] as const).flatMap((name) =>
      input[name] ? `--${name.replace('_', '-')}` : [],
    ),
    ...(input.command?.length ? ['--', ...input.command] : []),
  ];
  return redacted(['loopx', 'run', ...words.map(shellWord)].join(' '));
}
