/** Runs `setup` and the checks on a commit that no agent has touched, and finds out whether the sandbox is in their way. */

import { existsSync } from 'node:fs';
import { invalid } from '../../core/errors.ts';
import { ALLOW_SETTING, allowancesNamed, allowCommand, MODE_SETTING, servicesNamedIn } from '../../core/sandbox.ts';
import { listed } from '../../core/text.ts';
import type { Circumstances, Sandbox } from '../../exec/sandbox/sandbox.ts';
import { statsOf } from '../../system/files.ts';
import { setupOf } from '../../workspace/installs/setup.ts';
import { type Trial, tryCommit } from '../delivery/trial.ts';
import type { ServedGoal } from '../supervisor/served-goal.ts';
import { commandLine } from './input.ts';

/** A suite may show the next host or service that it needs only once it has the last. */
const MOST_ROUNDS = 4;

/** A trial, with the hosts, ports and sockets that it seems to have missed. */
type Attempt = Trial & { missed: string[] };

async function attempt(sandbox: Sandbox, how: Circumstances, trial: () => Promise<Trial>): Promise<Attempt> {
  const refused = new Set<string>();
  const result = await sandbox.during({ onStartingCommit: true, refused, ...how }, trial);
  const output = `${result.failure?.details}\n${result.runs.at(-1)?.tail}`;
  const isThere = (name: string) => !name.startsWith('/') || (existsSync(name) && statsOf(name)?.isSocket());
  return { ...result, missed: [...refused, ...servicesNamedIn(output).filter(isThere)] };
}

/** What the trial must be allowed in order to pass inside. That is nothing for one that failed by chance. */
async function whatItNeeds(first: Attempt, again: (how: Circumstances) => Promise<Attempt>) {
  let names = first.missed;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { failure, missed } = await again({ also: allowancesNamed(names) });
    if (!failure) return names;
    if (missed.every((name) => names.includes(name))) break;
    names = [...new Set([...names, ...missed])];
  }
  return undefined;
}

/** Asks whether to allow `needs` or, without any, to run the checks outside. Throws unless the person agrees. */
async function widen({ run }: ServedGoal, sandbox: Sandbox, { failure }: Trial, needs: string[] | undefined) {
  const { hooks, input, clone } = run;
  const shown = listed(
    (needs ?? []).map((name) => (/^\d+$/.test(name) ? `port ${name}` : name)),
    20,
  );
  const message = [
    `The starting commit passes outside the sandbox and fails inside it: ${failure?.summary}.`,
    needs ? `It passes inside once it may use ${shown}.` : failure?.details,
  ].join('\n');
  const offer = needs
    ? 'Allow that in this clone, to agents too?'
    : 'Run setup and the checks outside the sandbox in this clone, with the agent still inside?';
  if (input.all || (await hooks.ask?.(`${message}\n${offer}`, ['yes', 'no'])) !== 'yes')
    throw invalid(
      'sandbox_blocks',
      message,
      needs
        ? [...needs.map(allowCommand), commandLine(input)].join(' && ')
        : commandLine({ ...input, sandbox: 'agent' }),
    );
  for (const name of needs ?? []) await clone.user.git.text(['config', '--add', ALLOW_SETTING, name]);
  await sandbox.reloadAllowed();
  if (needs) return;
  await clone.user.git.text(['config', MODE_SETTING, 'agent']);
  sandbox.mode = 'agent';
}

/** Whether a commit holds an agent's work that the default branch lacks, as when it starts from another Goal's branch. */
async function holdsUnmergedWork({ git, run: { branches } }: ServedGoal, commit: string): Promise<boolean> {
  const merged = [branches.defaultBranch, 'main', 'master'].flatMap((name) => branches.tip(name) ?? []);
  const search = ['rev-list', '-1', '--ignore-missing', '--grep=^Loopx-Todo: ', commit, '--not', ...merged, '--'];
  return !!(await git.text(search));
}

/**
 * Runs `trial`, which tries the starting commit. It fails only if it would fail without the sandbox too, unless the commit
 * holds code that no person may have read. That never runs outside unasked.
 */
export async function firstTrial(served: ServedGoal, commit: string, trial: () => Promise<Trial>): Promise<Trial> {
  const { sandbox } = served.run.clone;
  if (sandbox?.mode !== 'on') return trial();
  if (await holdsUnmergedWork(served, commit)) return learnSetupHosts(served).then(trial);
  const first = await attempt(sandbox, {}, trial);
  if (!first.failure) return first;
  served.run.notice('That failed in the sandbox. Trying it outside, to see whether the sandbox is the cause.');
  // What was installed on one side of the wall must not be used on the other.
  const again = (how: Circumstances) => served.removeTrees().then(() => attempt(sandbox, how, trial));
  const outside = await again({ outside: true });
  await served.removeTrees();
  if (outside.failure) return first;
  const needs = await whatItNeeds(first, again);
  if (needs?.length !== 0) await widen(served, sandbox, first, needs);
  if (!needs) await served.removeTrees();
  return { runs: outside.runs };
}

/**
 * For a Goal that was started elsewhere, or has no starting commit: runs `setup` once on the default branch, so that this
 * machine too knows which hosts it needs. If that fails, the first turn will say why.
 */
export async function learnSetupHosts(served: ServedGoal) {
  const { branches, clone } = served.run;
  const { sandbox } = clone;
  const setup = setupOf(served.session.config);
  if (sandbox?.mode !== 'on' || !setup || sandbox.setupHosts.knows(setup.run)) return;
  await branches.look([]);
  const tip = branches.defaultBranch && (await branches.freshTip(branches.defaultBranch));
  if (tip) await attempt(sandbox, {}, () => tryCommit(served, tip, []));
}
