import { answerGate } from '../app/gate/gate.ts';
import { startSandbox } from '../app/session/sandbox.ts';
import type { Session } from '../app/session/session.ts';
import { steerGoal } from '../app/steering/steer.ts';
import { LoopxError } from '../core/errors.ts';
import { statusOf } from '../core/status.ts';
import { durationMs } from '../core/time.ts';
import { keepAwake } from '../system/awake.ts';
import { awakeTimer } from '../system/timer.ts';
import { privateFolder } from '../workspace/clone/folders.ts';
import { TreeManager } from '../workspace/tree-manager.ts';
import { openPrivateClone } from './clone/private-clone.ts';
import { goneCloneError } from './clone/user-clone-gone.ts';
import { OpenedGoals } from './start/goal-source.ts';
import { requireNewEnoughGit, requireValidInput } from './start/input.ts';
import { peekOrEmpty, typedBy } from './start/open-goal.ts';
import { connectPhone } from './start/phone.ts';
import { readRequest } from './start/request.ts';
import { RunContext } from './supervisor/context.ts';
import { reportedGoal } from './supervisor/hand-overs.ts';
import type { RunHooks, RunInput, RunReport } from './supervisor/options.ts';
import { Supervisor } from './supervisor/supervisor.ts';

const SLOW_COPY_MS = 10_000;

/** Reads the state as the user's own clone knows it, which also notices a rewritten history. */
async function readState(user: Session) {
  await user.store.head().catch((error: unknown) => {
    if (!(error instanceof LoopxError && error.code === 'not_initialized')) throw error;
  });
}

async function closedReport(user: Session, id: string): Promise<RunReport> {
  const goals = await user.peek((tx) => statusOf(tx, id).map((status) => reportedGoal(tx, status)));
  return { ok: true, stopped: 'closed', turns: 0, cost_usd: null, goals };
}

/**
 * `loopx run`: sets up whatever is missing, then has agents work on a Goal until it is closed. It does all of this in
 * a private clone, so the user's work tree, index, stash and branches stay as they are.
 */
export async function runGoals(session: Session, given: RunInput = {}, hooks: RunHooks = {}): Promise<RunReport> {
  const input = { ...given };
  const user = session.with({ op_id: undefined });
  requireValidInput(input, user.options.goal_id);
  user.identity.author(user.repo);
  await requireNewEnoughGit(user.repo.git);
  await readState(user);
  const request = input.all
    ? undefined
    : await readRequest({ input, hooks }, user, (text) => hooks.on_event?.({ kind: 'notice', text }));
  const target =
    request &&
    (await peekOrEmpty(user, (tx) => ({
      id: request.idIn(tx),
      status: tx.state.goals.get(request.idIn(tx))?.goal.status,
    })));
  if (input.all) await user.store.head();
  if (target?.status === 'closed') {
    // It may have closed while no run was there to tidy up.
    await new TreeManager().removeAbandonedWorkTrees(privateFolder(user.repo, user.options.env), target.id);
    return closedReport(user, target.id);
  }

  const confined = await startSandbox(user, input.sandbox, hooks.ask);
  const text = "Copying this repository's history for the run. Only the first run has to copy all of it.";
  const slow = awakeTimer(SLOW_COPY_MS, () => hooks.on_event?.({ kind: 'notice', text }));
  const clone = await openPrivateClone(user, confined?.sandbox)
    .catch(async (error: unknown) => {
      await confined?.close();
      throw error;
    })
    .finally(slow.cancel);
  const run = new RunContext(clone, input, hooks, user.options.signal);
  const goals = new OpenedGoals(run, user);
  const timer = input.max_time ? awakeTimer(durationMs(input.max_time), () => run.stop()) : undefined;
  const letSleep = keepAwake(user.options.env);
  const whyStopped = () => (user.options.signal?.aborted ? 'interrupted' : 'max_time');
  try {
    connectPhone(run, user);
    await readState(run.clone.session);
    const source = request && target ? goals.only(await goals.open(request, target.id)) : goals.all();
    if (source.isOpenEnded && (await run.clone.session.peek((tx) => source.wanted(tx).length === 0)))
      run.notice('No Goal is open yet. This run takes each one as it is opened.');
    const supervisor = new Supervisor(run, source);
    hooks.on_start?.({
      view: () => supervisor.view(),
      async answer({ goal_id, ...answer }) {
        await answerGate(run.clone.session.with({ goal_id, actor: typedBy(user) }), answer);
        run.wake();
      },
      async steer({ goal_id, text }) {
        await steerGoal(run.clone.session.with({ goal_id, actor: typedBy(user) }), { text });
        run.wake();
      },
    });
    const report = await supervisor.report((await supervisor.supervise()) ?? whyStopped());
    // The user's own clone learns of the state as it is now, for `status --offline` and for completion.
    if (!goneCloneError(user.repo)) await readState(user).catch(() => undefined);
    return report;
  } catch (error) {
    if (!run.signal.aborted || error instanceof LoopxError) throw error;
    return { ok: true, stopped: whyStopped(), turns: 0, cost_usd: null, goals: [] };
  } finally {
    timer?.cancel();
    letSleep();
    goals.release();
    await Promise.all([clone.trees.removeTrialTrees(), confined?.close()]);
  }
}
