/** Does whatever is missing before a Goal can be served: its config, its branch, the state branch and the Goal itself. */

import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { configTextAt } from '../../app/config/pin.ts';
import { withYamlValues } from '../../app/input/yaml-edit.ts';
import { emptyDraft } from '../../app/session/empty-state.ts';
import type { Session } from '../../app/session/session.ts';
import { init } from '../../app/state/init.ts';
import { missingFrom } from '../../app/todo/work.ts';
import { checksNamedIn, pinConfig, requirePinned } from '../../core/checks.ts';
import type { Actor, Draft } from '../../core/draft.ts';
import { LoopxError, refused } from '../../core/errors.ts';
import { stashCommands } from '../../core/landing/call.ts';
import { recordTip } from '../../core/landing/land.ts';
import type { RunSettings } from '../../core/landing/prepare.ts';
import { applyRunSettings, prepareGoal } from '../../core/landing/prepare.ts';
import type { GoalState } from '../../core/model.ts';
import { unique } from '../../core/model.ts';
import { blindSpotOf, tallyOf } from '../../core/proof/results/blind-spots.ts';
import { quotedIds, shellWord } from '../../core/text.ts';
import type { Prerequisite } from '../../core/todo/work.ts';
import { prerequisitesIn } from '../../core/todo/work.ts';
import type { RefUpdate } from '../../git/push.ts';
import { checkFileWarnings } from '../../proof/check-files.ts';
import { hasPassed } from '../../proof/checks.ts';
import { CredentialGuard } from '../../store/credentials.ts';
import type { Checkout } from '../../workspace/checkout.ts';
import { branchRef } from '../../workspace/clone/branches.ts';
import { PREPARATIONS } from '../../workspace/installs/setup.ts';
import { trySteadily } from '../blame/steady.ts';
import { passHooksAtStart, requireWorkingHooks, takeUpRepository } from '../commit/at-start.ts';
import { tryCommit } from '../delivery/trial.ts';
import { LandingGoal } from '../landing/landing-goal.ts';
import { requireConsentIfPublic } from '../outgoing/public-state.ts';
import type { RunContext } from '../supervisor/context.ts';
import { chooseAgents, mayHaveWrongModel } from './agents.ts';
import { announce } from './announce.ts';
import { startingPoint } from './branches.ts';
import { commitConfig, flagChanges, loadedFrom, reportOtherConfig, startingConfig } from './config.ts';
import { firstTrial, learnSetupHosts } from './first-trial.ts';
import { commandLine } from './input.ts';
import { askAboutUnmeteredAgents } from './limits.ts';
import { withPlanDocuments } from './plan-documents.ts';
import type { GoalRequest } from './request.ts';
import { prepareSandbox } from './sandbox.ts';

/** The user who typed the command. Its flags are their own acts, unless an agent host has started it. */
export function typedBy(user: Session): Actor {
  const { id, kind, host } = user.identity.actor(user.repo);
  return kind === 'agent' ? { kind: 'person', id, host: host ?? 'an agent' } : { kind, id, host, confirmed: true };
}

/** Looks at the state as last seen, or at an empty one where there is no state branch yet. */
export async function peekOrEmpty<T>(session: Session, look: (tx: Draft) => T): Promise<T> {
  if (await session.store.authority.known()) return session.peek(look);
  return look(emptyDraft(session));
}

const settingsOf = ({ input, clone }: RunContext): RunSettings => ({
  // The agent workflow spreads its jobs over machines, and says in LOOPX_JOBS how many there are.
  jobs: Math.max(input.jobs ?? 1, Number.parseInt(clone.userEnv.LOOPX_JOBS ?? '', 10) || 1),
  budget_usd: input.budget_usd,
  review: input.review,
  approve_plan: input.approve_plan,
  checks: input.test ? ['test'] : [],
});

function applyFlags(tx: Draft, g: GoalState, served: LandingGoal) {
  if (g.goal.status === 'closed') return;
  applyRunSettings(tx, g, settingsOf(served.run));
  askAboutUnmeteredAgents(tx, g, served);
}

/** Runs `setup` and the checks on the starting commit. Gives the failure, if a person has yet to be asked about it. */
async function tryStart(served: LandingGoal, commit: string, checks: string[]): Promise<string | undefined> {
  const { run } = served;
  const preparations = PREPARATIONS.filter((name) => served.session.config[name]);
  run.notice(`Running ${[...preparations, ...checks].join(', ') || 'nothing'} on the starting commit.`);
  const warn = async (checkout: Checkout) => run.notice(...(await checkFileWarnings(checkout)));
  // In the sandbox, a failure is tried again outside anyway.
  const attempt = run.clone.sandbox?.mode === 'on' ? tryCommit : trySteadily;
  const { runs, failure } = await firstTrial(served, commit, () =>
    attempt(served, commit, checks, run.signal, { look: warn }),
  );
  if (failure?.error?.code === 'setup_failed') throw failure.error;
  for (const { run: result, report } of runs.filter(hasPassed))
    run.notice(...[tallyOf, blindSpotOf].flatMap((tell) => tell(result.check, report) ?? []));
  if (!failure) return undefined;
  const why = `${failure.summary}.\n${failure.details}`;
  if (!run.hooks.ask || run.input.all) return why;
  if (
    (await run.hooks.ask(
      `The checks fail before any work is done: ${why}\nGo on, since mending them is part of the job?`,
      ['yes', 'no'],
    )) === 'yes'
  )
    return undefined;
  throw refused(
    'validation_failed',
    `On the starting commit, ${failure.summary}. Nothing was changed.`,
    commandLine({ ...run.input, setup: run.input.setup ?? 'COMMAND' }),
  );
}

/** Finished work that was pushed before the Goal had a branch must be in the starting commit, since later work builds on it. */
async function requireFinishedWork({ session }: LandingGoal, commit: string, finished: Prerequisite[]) {
  const missing = await missingFrom(session.repo, commit, finished);
  if (missing.length === 0) return;
  const message = `The starting commit lacks the finished work of ${quotedIds(missing.map(({ todo }) => todo))}. Merge that work, or start from a branch that has it.`;
  throw refused('code_missing', message, `loopx run --from ${shellWord(missing[0]?.branch ?? 'BRANCH')}`);
}

async function prepare(run: RunContext, user: Session, request: GoalRequest, id: string): Promise<LandingGoal> {
  const { clone, branches } = run;
  const asUser = { actor: typedBy(user), goal_id: id };
  const planned = await peekOrEmpty(clone.session.with(asUser), (tx) => request.apply(tx, id).goal);
  const point = await startingPoint(run, user, planned);
  const { text, isCommitted, replacesUsers, loaded, agents, moreChecks } = await startingConfig(
    run,
    user,
    point.commit,
  );
  await takeUpRepository(clone, loaded.config, { git: clone.repo.git, commit: point.commit });
  const configured = isCommitted ? point.commit : await commitConfig(run, point.commit, text);
  const documented = await withPlanDocuments(run, user, configured, request.documents);
  const copied = [...(replacesUsers ? [CONFIG_PATH] : []), ...documented.copied];
  if (copied.length)
    run.notice(
      `Git will not overwrite your uncommitted files, so the hand-over's merge command first puts them in your stash. If you pull the work instead, first run: ${stashCommands(copied).join(' && ')}`,
    );
  let { commit } = documented;
  const served = new LandingGoal(run, id, point, { ...loaded, commit }, agents);
  const session = served.session.with(asUser);
  const rule = (tx: Draft, failure?: string) => {
    const g = request.apply(tx, id);
    const how = {
      ...settingsOf(run),
      checks: [...settingsOf(run).checks, ...moreChecks],
      ...point,
      commit,
      copied,
      remote: clone.codeRemote,
      config: loaded.config,
      hasOwnQuota: request.hasOwnQuota,
      failure,
    };
    prepareGoal(tx, g, how);
    applyFlags(tx, g, served);
    return g;
  };
  const { secretsIn } = session.screening;
  // Whatever the rules would refuse is found out here, before anything is pushed.
  const { checks, finished } = await peekOrEmpty(session, (tx) => {
    const g = rule(tx);
    for (const name of checksNamedIn(g)) requirePinned(tx, g, name);
    if (run.input.objective)
      new CredentialGuard(undefined, undefined, secretsIn).check(g.goal.objective, 'The objective');
    return { checks: g.goal.checks, finished: prerequisitesIn(g, tx.allFinished(g)) };
  });
  await requireFinishedWork(served, commit, finished);
  await requireConsentIfPublic(run, user);
  await announce(served, user);
  await prepareSandbox(served, user);
  const tidyUp = async (error: unknown) => {
    await served.removeTrees();
    throw error;
  };
  const failure = await tryStart(served, commit, checks).catch(tidyUp);
  commit = await passHooksAtStart(served, point, { hasFailed: !!failure }).catch(tidyUp);

  // A Gate needs a pinned config, and pinning this one would put a failing commit on the default branch unasked.
  if (failure && point.into === point.base && commit !== point.commit) {
    await served.removeTrees();
    throw refused(
      'validation_failed',
      `The checks fail before any work is done, so the config was not pushed to ${point.into}, and nothing was changed. If mending them is part of the job, leave --into out, or push .loopx/config.yaml yourself. On the starting commit, ${failure}`.trimEnd(),
      commandLine({ ...run.input, into: undefined }),
    );
  }
  const move = { ref: branchRef(point.into), from: point.exists ? point.commit : null, to: commit };
  if (!point.exists || commit !== point.commit)
    await branches.push([move]).catch((error: unknown) => tidyUp(explainRefusal(error, point.into)));
  if (!(await user.store.authority.known())) await init(user.with({ op_id: undefined }), { public: true });
  const { warnings = [] } = await session.write('run start', { id, commit }, (tx) => ({
    goal_id: rule(tx, failure).goal.id,
  }));
  run.notice(...warnings);
  served.noteReached(commit);
  return served;
}

function explainRefusal(error: unknown, into: string): unknown {
  if (!(error instanceof LoopxError) || error.code !== 'push_refused') return error;
  const message = `Work cannot land on ${into}, and nothing was changed. ${error.message}`;
  return new LoopxError(error.code, message, {
    exit: error.exit,
    facts: error.facts,
    next: ['loopx run --into BRANCH'],
  });
}

/** Reads the pinned config of a Goal that has been prepared, and pins a new one if the flags change it. */
async function resume(run: RunContext, user: Session, request: GoalRequest, g: GoalState): Promise<LandingGoal> {
  const { id, into = '', base = into, config: pinnedCommit = '' } = g.goal;
  const { input, branches, clone } = run;
  if (input.into && input.into.replace(/^refs\/heads\//, '') !== into)
    throw refused(
      'into_fixed',
      `The work of Goal "${id}" gathers on ${into} already, and cannot move.`,
      commandLine({ ...input, into: undefined }, id),
    );
  if (input.from) run.notice(`Goal "${id}" has started already, so --from changes nothing.`);
  if (!(await branches.fetch(pinnedCommit, into)) && !(await branches.fetch(pinnedCommit, undefined)))
    throw refused(
      'code_missing',
      `The config of Goal "${id}" is pinned at ${pinnedCommit.slice(0, 10)}, which the remote no longer has.`,
      `loopx goal edit --goal-id ${id} --config HEAD`,
    );
  const text = configTextAt(clone.session.repo.git, pinnedCommit);
  const pinned = { ...loadedFrom(text), commit: pinnedCommit };
  const agents = await chooseAgents(run, user, pinned.config);
  await takeUpRepository(clone, pinned.config, { git: clone.repo.git, commit: pinnedCommit });
  let served = new LandingGoal(run, id, { into, base }, pinned, agents);
  const changes = input.all
    ? []
    : await flagChanges(run, pinned.config, pinnedCommit, mayHaveWrongModel(g, pinned.config));
  const moves: RefUpdate[] = [];
  await prepareSandbox(served, user);
  if (changes.length) {
    const [tip, changed] = [await served.tip(g.progress.tip), withYamlValues(text ?? '', changes)];
    const commit = await commitConfig(run, tip, changed);
    served = new LandingGoal(run, id, { into, base }, { ...loadedFrom(changed), commit }, agents);
    await learnSetupHosts(served);
    const { failure } = await trySteadily(served, commit, unique([...g.goal.checks, ...settingsOf(run).checks]));
    if (failure)
      throw refused(
        'validation_failed',
        `With the new commands, ${failure.summary}. The config stays as it was.\n${failure.details}`,
        `loopx run --goal-id ${id}`,
      );
    moves.push({ ref: branchRef(into), from: tip, to: await passHooksAtStart(served, { commit: tip, exists: true }) });
  } else reportOtherConfig(run, user, pinned.config, pinnedCommit);

  const rule = (tx: Draft) => {
    const now = request.apply(tx, id);
    const [move] = moves;
    if (move?.to) pinConfig(tx, now, move.to);
    if (move?.to) recordTip(tx, now, move.to);
    applyFlags(tx, now, served);
    return { goal_id: id };
  };
  await branches.moveWith(served.session.with({ actor: typedBy(user) }), moves, (session) =>
    session.write('run start', { id }, rule),
  );
  await announce(served, user);
  await learnSetupHosts(served);
  if (!g.progress.handover) await requireWorkingHooks(served, () => served.tip(g.progress.tip));
  return served;
}

export async function openGoal(run: RunContext, user: Session, request: GoalRequest, id: string): Promise<LandingGoal> {
  const prepared = () =>
    peekOrEmpty(run.clone.session, (tx) => (tx.state.goals.get(id)?.goal.config ? tx.state.goals.get(id) : undefined));
  try {
    const known = await prepared();
    return await (known ? resume(run, user, request, known) : prepare(run, user, request, id));
  } catch (error) {
    if (!(error instanceof LoopxError && error.code === 'branch_moved')) throw request.locate(error);
    // Another machine has moved the branch meanwhile, so this starts again from what is there now.
    await run.clone.session.store.head().catch(() => undefined);
    return openGoal(run, user, request, id);
  }
}
