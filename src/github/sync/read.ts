import type { Draft } from '../../core/draft.ts';
import { unique } from '../../core/model.ts';
import { isWatched, linkPulls, type Sighting, soughtBranches } from '../../core/pull/link.ts';
import { type PullReading, recordPull } from '../../core/pull/record.ts';
import { noticesOf } from '../../core/wait/notices.ts';
import { BRANCH } from '../../store/authority.ts';
import type { GitHub } from '../api/api.ts';
import { type Comment, type Issue, PAGE, type PullDetail, type PullSummary } from '../api/model.ts';
import { candidateThreads } from '../comments/delivery.ts';
import { isTalk } from '../comments/grammar.ts';
import { standing } from '../comments/status-text.ts';
import { Threads } from '../comments/threads.ts';
import { readPull } from '../pulls/read-pull.ts';
import type { SyncState } from './state.ts';

export interface PullNews {
  details: Map<number, PullDetail>;
  /** The rule that puts the news into the state. */
  record(tx: Draft): void;
}

const sighting = ({ number, state, head, branch, fork, defaultBranch }: PullSummary): Sighting => ({
  number,
  state,
  head,
  branch: fork || branch === defaultBranch ? undefined : branch,
});

/** Finds the pull requests of the open Goals, and reads those that are watched. */
export async function lookAtPulls(run: SyncState, github: GitHub, lastChanged: PullSummary[]): Promise<PullNews> {
  const listed = [...lastChanged];
  const beyondThePage = listed.length === PAGE ? unique(run.openGoals.flatMap((g) => soughtBranches(run.tx, g))) : [];
  for (const branch of beyondThePage) listed.push(...(await github.pulls({ branch })));
  const sightings = listed.filter(({ base }) => base !== BRANCH).map(sighting);
  const details = new Map<number, PullDetail>();
  const readings: [goal: string, PullReading][] = [];
  for (const g of run.openGoals) {
    linkPulls(run.tx, g, sightings);
    for (const record of g.pulls.values()) {
      const number = Number(record.id);
      const reopened =
        record.state === 'closed' && sightings.some((seen) => seen.number === number && seen.state !== 'closed');
      if (!reopened && !isWatched(g, record, run.tx.now)) continue;
      await run.guarded(number, async () => {
        const pull = details.get(number) ?? (await github.pull(number));
        if (!pull)
          return run.warnings.add(`Goal ${g.goal.id} names PR #${number}, which ${github.name} does not have.`);
        details.set(number, pull);
        readings.push([g.goal.id, await readPull(github, g, pull, run.session.config.ci?.required ?? [])]);
      });
    }
  }
  const record = (tx: Draft) => {
    for (const g of tx.state.goals.values()) {
      if (g.goal.status === 'closed') continue;
      linkPulls(tx, g, sightings);
      for (const [goal, reading] of readings) if (goal === g.goal.id) recordPull(tx, g, reading);
    }
  };
  return { details, record };
}

/** One request finds the issues of every Goal, unless the repository is large and has several posters. */
async function openIssues(github: GitHub, posters: string[]): Promise<Issue[]> {
  const all = posters.length > 1 ? await github.openIssues() : undefined;
  if (all && all.length < PAGE) return all;
  const issues: Issue[] = [];
  for (const poster of posters) issues.push(...(await github.openIssues(poster)));
  return issues;
}

/** Reads threads into a World. The repository's newest comments come in one request, and often spare all others. */
export class ThreadReader {
  readonly world: Threads;

  private constructor(
    private readonly run: SyncState,
    private readonly github: GitHub,
    readonly latest: Comment[],
  ) {
    this.world = new Threads(run.posters);
  }

  static async open(run: SyncState, github: GitHub) {
    return new ThreadReader(run, github, (await run.guarded(undefined, () => github.latestComments())) ?? []);
  }

  /** Threads with a command that has had no response, wherever they are. */
  get commanded(): number[] {
    return this.world
      .unanswered(this.latest)
      .flatMap(({ comment, commands }) => (isTalk(commands) ? [] : comment.thread));
  }

  async read(number: number, known: { issue?: Issue; pull?: PullDetail } = {}) {
    const { world, github } = this;
    if (world.threads.has(number) || world.unread.has(number)) return;
    world.unread.add(number);
    await this.run.guarded(number, async () => {
      const issue = known.pull ? undefined : (known.issue ?? (await github.issue(number)));
      const pull = known.pull ?? (issue?.isPull ? await github.pull(number) : undefined);
      const head = pull ? { ...pull, open: pull.state === 'open' } : issue;
      if (head) {
        const comments = await github.comments(
          number,
          this.latest.filter(({ thread }) => thread === number),
          head.comments,
        );
        world.threads.set(number, {
          number,
          url: head.url,
          open: head.open,
          locked: head.locked,
          comments,
          issue,
          pull,
        });
      }
      world.unread.delete(number);
    });
  }
}

/** Reads every thread that holds, or could hold, something of the Goals. `opened` are issues that lists may not show yet. */
export async function lookAtThreads(
  run: SyncState,
  github: GitHub,
  { details }: PullNews,
  opened: number[],
): Promise<ThreadReader> {
  const reader = await ThreadReader.open(run, github);
  const { world, latest } = reader;
  const { goals } = run.tx.state;
  for (const issue of await openIssues(github, run.posters)) {
    if (goals.has(world.goalOf({ issue }) ?? '') && !issue.locked) await reader.read(issue.number, { issue });
  }
  for (const [number, pull] of details) await reader.read(number, { pull });
  const homes = run.openGoals.flatMap((g) => noticesOf(g, run.tx.now).flatMap(candidateThreads));
  // What we posted lately, and may have to take back: a question, or the status of a Goal that has closed since.
  const outdated = world.ours(latest).filter(({ key, comment }) => {
    const [kind, goal = '', notice] = key.split(' ');
    const g = goals.get(goal);
    if (kind === 'ask') return g && notice?.startsWith('gate:');
    const left = g?.goal.status === 'closed' && g.pulls.get(String(comment.thread))?.state === 'open';
    return kind === 'status' && left && !comment.body.includes(standing(run.tx, g));
  });
  const numbers = [...opened, ...homes, ...outdated.map(({ comment }) => comment.thread), ...reader.commanded];
  for (const number of numbers) await reader.read(number);
  return reader;
}
