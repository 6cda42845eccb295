import { withSharedLock } from '../system/lock.ts';

/** Keeps checks that collide apart. All runs of one project on this machine share its folder. */
export class CheckQueue {
  /** Tells the person of a collision. */
  notice: (text: string) => void = () => {};
  private readonly colliding = new Set<string>();

  constructor(private readonly folder: string) {}

  /** From now on this check waits until no other runs, and others wait for it. */
  keepApart(check: string, remark = '') {
    if (this.colliding.has(check)) return;
    this.colliding.add(check);
    this.notice(
      `Check "${check}" seems to collide with checks that run beside it, so it runs alone from now on. No agent is charged with that. To have it so from the start, give it "exclusive: true".${remark}`,
    );
  }

  /** `wasBeside` says whether any other check ran at the same time. */
  run<T>(check: string, { alone, signal }: { alone?: boolean; signal?: AbortSignal }, work: () => Promise<T>) {
    return withSharedLock(this.folder, { isAlone: !!alone || this.colliding.has(check), signal }, work);
  }
}
