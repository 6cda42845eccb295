import { blocksWrites } from '../../core/error-codes.ts';
import { LoopxError } from '../../core/errors.ts';
import { QUIET_FETCH, unreachable } from '../../git/fetch.ts';
import { pushRefs, type RefUpdate } from '../../git/ref-update.ts';
import { digest } from '../../system/digest.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { uploadLfsObjects } from '../user-git/lfs-upload.ts';
import type { PrivateClone } from './private-clone.ts';
import { CODE_REMOTE } from './remotes.ts';

export const branchRef = (name: string) => `refs/heads/${name}`;

/** A writer of the state that can move branches in the same push. */
interface PushesAlong<Writer> {
  with(options: { refs: RefUpdate[] }): Writer;
}

/** The branches of the code remote as they were last seen, and the one way to move them. */
export class RemoteBranches {
  defaultBranch?: string;
  private readonly tips = new Map<string, string>();
  /** Counts our own pushes, since a listing that was under way during one may be older than it. */
  private moves = 0;
  private readonly fetching = oneAtATime();
  /** The commits that the clone is known to have, each with the clone's generation. */
  private readonly present = new Map<string, string>();

  constructor(private readonly clone: PrivateClone) {}

  private get git() {
    return this.clone.repo.git;
  }

  tip(branch: string | undefined): string | undefined {
    return branch === undefined ? undefined : this.tips.get(branch);
  }

  /** Asks the remote where these branches are. Returns whether any has moved. */
  async look(branches: string[]): Promise<boolean> {
    const moves = this.moves;
    const result = await this.git.run(['ls-remote', '--symref', CODE_REMOTE, 'HEAD', ...branches.map(branchRef)], {
      network: true,
    });
    if (!result.ok) throw unreachable(this.clone.codeRemote ?? CODE_REMOTE, result);
    if (moves !== this.moves) return this.look(branches);
    const listing = result.stdout.toString();
    const found = new Map([...listing.matchAll(/^(\w+)\trefs\/heads\/(\S+)$/gm)].map(([, oid, name]) => [name, oid]));
    this.defaultBranch = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing)?.[1];
    const moved = branches.filter((name) => found.get(name) !== this.tips.get(name));
    for (const name of moved) this.note(name, found.get(name));
    return moved.length > 0;
  }

  private note(branch: string, commit: string | undefined) {
    if (commit) this.tips.set(branch, commit);
    else this.tips.delete(branch);
  }

  /** Brings a commit into the clone, by way of a branch that should hold it. Returns whether it is here. */
  async fetch(commit: string, branch: string | undefined): Promise<boolean> {
    if (this.present.get(commit) === this.clone.generation) return true;
    return this.fetching(async () => {
      if (await this.has(commit)) return true;
      // The ref keeps what was fetched, and tells the remote next time what this clone has.
      const refspec = branch ? `+${branchRef(branch)}:refs/loopx/code/${digest(branch)}` : commit;
      const result = await this.git.run([...QUIET_FETCH, '--', CODE_REMOTE, refspec], { network: true });
      if (!result.ok && !/couldn't find remote ref|not our ref/.test(result.stderr))
        throw unreachable(this.clone.codeRemote ?? CODE_REMOTE, result);
      return this.has(commit);
    });
  }

  private async has(commit: string): Promise<boolean> {
    const { generation } = this.clone;
    const isHere = await this.git.has(commit);
    if (isHere) this.present.set(commit, generation);
    return isHere;
  }

  /** The tip of a branch as it is now, with its commits in the clone. */
  async freshTip(branch: string): Promise<string | undefined> {
    await this.look([branch]);
    return this.fetchedTip(branch);
  }

  /** The same for a branch that has just been looked at. */
  async fetchedTip(branch: string): Promise<string | undefined> {
    const tip = this.tip(branch);
    return !tip || (await this.fetch(tip, branch)) ? tip : this.freshTip(branch);
  }

  /** A push of a commit that was lost with the clone would fail for ever. */
  private async explain(error: unknown, updates: RefUpdate[]): Promise<never> {
    const isOutage = error instanceof LoopxError && blocksWrites(error);
    for (const { to } of isOutage ? updates : [])
      if (to && !(await this.git.has(to)))
        throw new LoopxError('workspace_lost', 'The private clone was deleted before this work was pushed.');
    throw error;
  }

  private moved(updates: RefUpdate[]) {
    this.moves++;
    for (const { ref, to } of updates) {
      this.note(ref.replace('refs/heads/', ''), to);
      if (to) this.present.set(to, this.clone.generation);
    }
  }

  async push(updates: RefUpdate[]) {
    await uploadLfsObjects(this.clone, updates);
    await pushRefs(this.clone.repo, CODE_REMOTE, updates).catch((error: unknown) => this.explain(error, updates));
    this.moved(updates);
  }

  /** Moves branches and writes the state: in one atomic push where both are on one remote, and otherwise in that order. */
  async moveWith<Writer extends PushesAlong<Writer>, T extends { changed: boolean }>(
    writer: Writer,
    updates: RefUpdate[],
    write: (writer: Writer) => Promise<T>,
  ): Promise<T> {
    if (updates.length === 0) return write(writer);
    if (!this.clone.sharesRemote) return this.push(updates).then(() => write(writer));
    await uploadLfsObjects(this.clone, updates);
    const written = await write(writer.with({ refs: updates })).catch((error: unknown) => this.explain(error, updates));
    if (written.changed) this.moved(updates);
    return written;
  }
}
