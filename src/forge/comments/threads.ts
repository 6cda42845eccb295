import type { ForgeName } from '../../core/forge.ts';
import { derivedId } from '../../core/ids.ts';
import type { Gate, GoalState } from '../../core/model.ts';
import type { Notice } from '../../core/wait/notices.ts';
import type { Comment, Issue, PullDetail } from '../port/model.ts';
import { type CommentCommand, parseCommands } from './grammar.ts';
import { keyOf } from './markers.ts';

/** An issue or a pull request, with all its comments. */
export interface Thread extends Pick<Issue, 'number' | 'url' | 'open' | 'locked'> {
  comments: Comment[];
  issue?: Issue;
  pull?: PullDetail;
}

/** A comment of ours that asks, or asked, for a person. */
export interface AskingComment {
  comment: Comment;
  goal: string;
  notice: string;
  wording: string;
  over: boolean;
}

/** A Gate whose question, options or authority change is a new question. */
export const wordingOf = (gate: Gate | undefined) =>
  derivedId('w', JSON.stringify([gate?.question, gate?.options, gate?.authority, gate?.kind]));

/** Each time that the runners have gone is a new notice, though its key in the state is the same. */
export const askKey = (g: GoalState, { key, kind, gate, since }: Notice) =>
  `ask ${g.goal.id} ${key} ${kind === 'runner' ? derivedId('w', since) : wordingOf(gate)}`;

/** What one look at a forge showed. */
export class Threads {
  readonly threads = new Map<number, Thread>();
  /** Threads that were not read this time. Nothing is concluded from their absence. */
  readonly unread = new Set<number>();
  /** Those of them that needed no reading. */
  readonly passedOver = new Set<number>();
  /** Threads that were deleted or transferred. */
  readonly gone = new Set<number>();

  constructor(
    readonly forge: ForgeName,
    readonly posters: string[],
    /** What is posted here must not quote the state. */
    readonly hidesState = false,
  ) {}

  /** Our comments, oldest first, each with its key. */
  ours(
    comments = [...this.threads.values()].flatMap((thread) => thread.comments),
  ): { key: string; comment: Comment }[] {
    const keyed = comments.map((comment) => ({ key: keyOf(comment, this.posters) ?? '', comment }));
    return keyed.filter(({ key }) => key).sort((a, b) => a.comment.id - b.comment.id);
  }

  asks(comments?: Comment[]): AskingComment[] {
    return this.ours(comments).flatMap(({ key, comment }) => {
      const [kind, goal = '', notice = '', wording = ''] = key.split(' ');
      return kind === 'ask' || kind === 'asked' ? { comment, goal, notice, wording, over: kind === 'asked' } : [];
    });
  }

  /** Comments with commands that have had no response, oldest first. */
  unanswered(comments: Comment[]): { comment: Comment; commands: CommentCommand[] }[] {
    const keys = new Set(this.ours(comments).map(({ key }) => key));
    return comments
      .filter((comment) => !comment.bot && !keys.has(`reply ${comment.ref}`) && !keyOf(comment, this.posters))
      .map((comment) => ({ comment, commands: parseCommands(comment.body) }))
      .filter(({ commands }) => commands.length > 0)
      .sort((a, b) => a.comment.order - b.comment.order);
  }

  /** Whether the look found the thread, or found it gone. */
  knows(number: number): boolean {
    return this.threads.has(number) || this.gone.has(number);
  }

  hasComment(id: number): boolean {
    return this.ours().some(({ comment }) => comment.id === id);
  }

  /** The Goal for whose questions loopx opened this issue. */
  goalOf({ issue }: Pick<Thread, 'issue'>): string | undefined {
    return issue && keyOf(issue, this.posters)?.match(/^goal (\S+)$/)?.[1];
  }

  /** Whether a question there can be answered. */
  usable(number: number | undefined): boolean {
    const thread = this.threads.get(number ?? 0);
    return Boolean(thread?.open && !thread.locked);
  }

  /** A Goal's usable issues, oldest first. There is more than one only after two syncs raced. */
  issuesOf(goal: string): Thread[] {
    const issues = [...this.threads.values()].filter(
      (thread) => this.goalOf(thread) === goal && this.usable(thread.number),
    );
    return issues.sort((a, b) => a.number - b.number);
  }
}
