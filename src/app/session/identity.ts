import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runtimesIn, SURFACES } from '../../agents/runtime.ts';
import type { Actor } from '../../core/draft.ts';
import { invalid } from '../../core/errors.ts';
import { derivedId, typedId } from '../../core/ids.ts';
import { clip, oneLine } from '../../core/text.ts';
import type { Repo } from '../../git/repo.ts';
import type { GitSetting } from '../../git/settings.ts';
import type { Author } from '../../store/commit.ts';
import type { Env } from '../../system/env.ts';
import type { LocalFiles } from './local.ts';

export interface Declared {
  goal_id?: string;
  agent_id?: string;
  host_surface?: string;
  thread_id?: string;
  as_person?: boolean;
}

/** The agents that a thread or a work tree was bound to by `start-goal`. */
interface Binding {
  goal: string;
  host_surface: string;
  lanes: Record<string, string>;
  /** The host's own id for the thread. The state holds only its digest. */
  thread_id?: string;
}

/** Stands in the place of a binding: this session goes on as an earlier thread. */
interface Continuation {
  continues: string;
}

const WORK_TREE = 'worktree.json';
const threadFile = (thread: string) => `threads/${thread}.json`;

/** Who is behind a command: what was declared, what the host proves, and what was bound here earlier. Nothing is guessed. */
export class Identity {
  /** The surface that was declared or proved, or that this thread was bound on. */
  readonly surface?: string;
  /** The surfaces that the host's metadata leaves open. */
  readonly surfaces: readonly string[];
  /** A digest of the host's thread id. */
  readonly thread?: string;
  readonly threadBinding?: Binding;
  readonly workTreeBinding?: Binding;
  readonly declared: Declared;
  /** The names of the hosts that left their mark on this command. */
  readonly markedBy: string[];
  private readonly host?: string;
  private readonly threadId?: string;

  constructor(
    private readonly local: LocalFiles,
    private readonly env: Env,
    flags: Declared,
  ) {
    const value = (key: Exclude<keyof Declared, 'as_person'>) =>
      flags[key] ?? (env[`LOOPX_${key.toUpperCase()}`] || undefined);
    const lower = (text?: string) => text && typedId(text);
    const surface = lower(value('host_surface'));
    if (surface !== undefined && !SURFACES.includes(surface)) {
      throw invalid(
        'unknown_host_surface',
        `"${clip(surface, 60)}" is no host surface. They are ${SURFACES.join(', ')}.`,
        'loopx host list',
      );
    }
    this.declared = {
      goal_id: lower(value('goal_id')),
      agent_id: lower(value('agent_id')),
      host_surface: surface,
      thread_id: value('thread_id'),
      as_person: flags.as_person,
    };
    const runtimes = runtimesIn(env);
    const runtime = surface
      ? runtimes.find(({ surfaces }) => surfaces.includes(surface))
      : runtimes.length === 1
        ? runtimes[0]
        : undefined;
    this.threadId = this.declared.thread_id ?? runtime?.thread;
    const own = this.threadId && derivedId('thread', this.threadId);
    this.thread = own && (local.read<Continuation>(threadFile(own))?.continues ?? own);
    this.markedBy = runtimes.map(({ name }) => name);
    this.surfaces = runtimes.length ? runtimes.flatMap(({ surfaces }) => surfaces) : SURFACES;
    const stated = surface ?? (this.surfaces.length === 1 ? this.surfaces[0] : undefined);
    const bound = this.thread ? local.read<Binding>(threadFile(this.thread)) : undefined;
    this.threadBinding = bound?.lanes && (stated ?? bound.host_surface) === bound.host_surface ? bound : undefined;
    this.workTreeBinding = local.read<Binding>(WORK_TREE);
    this.surface = stated ?? this.threadBinding?.host_surface;
    this.host = this.surface && this.surface !== 'shell' ? this.surface : runtimes[0]?.surfaces.join(' or ');
  }

  get goalId(): string | undefined {
    return this.declared.goal_id ?? this.threadBinding?.goal ?? this.workTreeBinding?.goal;
  }

  /** The actor of a write. The work tree's binding yields to `--as-person`, since a person may share that folder. */
  actor(repo: Repo): Actor {
    const { host, goalId = '', threadBinding, declared } = this;
    const agent =
      declared.agent_id ??
      boundAgentIn(threadBinding, goalId) ??
      boundAgentIn(threadBinding, threadBinding?.goal ?? '');
    const isBound = agent === boundAgentIn(threadBinding, goalId);
    if (agent !== undefined) return { kind: 'agent', id: agent, host, thread: isBound ? this.thread : undefined };
    const resident = declared.as_person ? undefined : boundAgentIn(this.workTreeBinding, goalId);
    if (resident) return { kind: 'agent', id: resident, host, shared: !host };
    if (this.inCi && !declared.as_person) return { kind: 'ci', id: 'ci', host };
    // What an agent writes before it has joined must not carry the name of the person at the machine.
    const name = this.markedBy[0] ?? this.gitUser(repo)?.name ?? 'ci';
    return { kind: 'person', id: oneLine(name, 100), confirmed: declared.as_person, host };
  }

  author(repo: Repo): Author {
    const user = this.gitUser(repo) ?? (this.inCi ? { name: 'loopx', email: 'loopx@ci.invalid' } : undefined);
    if (user) return user;
    throw invalid(
      'no_git_identity',
      'Git has no user.name and user.email here, and every transition is a commit.',
      'git config user.name "YOUR NAME"',
      'git config user.email "YOUR ADDRESS"',
    );
  }

  /** In CI, loopx has an author where git has none. Without these settings, git would refuse to commit a turn's work. */
  missingAuthor(repo: Repo): GitSetting[] {
    return Object.entries(this.author(repo))
      .map(([key, value]): GitSetting => [`user.${key}`, value])
      .filter(([key]) => !repo.config.get(key));
  }

  bind(goal: string, agent: string, host_surface: string, { workTree = false } = {}) {
    const binding = (old?: Binding): Binding => ({ goal, host_surface, lanes: { ...old?.lanes, [goal]: agent } });
    const { thread, threadId: thread_id } = this;
    if (thread) this.local.write(threadFile(thread), { ...binding(this.threadBinding), thread_id });
    if (workTree) this.local.write(WORK_TREE, binding(this.workTreeBinding));
  }

  /** Notes this thread as its session ends, so that the next session of the same host process can go on as it. */
  offerThread() {
    if (this.threadBinding) this.local.write(this.offerFile, { continues: this.thread });
  }

  takeOfferedThread() {
    const offer = this.local.read<Continuation>(this.offerFile);
    if (!offer || !this.threadId) return;
    this.local.write(threadFile(derivedId('thread', this.threadId)), offer);
    rmSync(join(this.local.folder, this.offerFile), { force: true });
  }

  private get offerFile() {
    return `threads/offered-${Number(this.env.CLAUDE_PID) || 0}.json`;
  }

  /** The host's id for an agent's thread, if that thread was bound in this work tree. */
  threadIdOf(thread: string | undefined): string | undefined {
    return thread && this.local.read<Binding>(threadFile(thread))?.thread_id;
  }

  get inCi() {
    return !['', '0', 'false'].includes((this.env.CI || this.env.GITHUB_ACTIONS || '').toLowerCase());
  }

  private gitUser({ config }: Repo): Author | undefined {
    const name = this.env.GIT_AUTHOR_NAME || config.get('user.name') || this.env.GIT_COMMITTER_NAME;
    const email =
      this.env.GIT_AUTHOR_EMAIL || config.get('user.email') || this.env.GIT_COMMITTER_EMAIL || this.env.EMAIL;
    return name?.trim() && email ? { name, email } : undefined;
  }
}

export const boundAgentIn = (binding: Binding | undefined, goal: string) =>
  Object.hasOwn(binding?.lanes ?? {}, goal) ? binding?.lanes[goal] : undefined;
