import { LoopxError, messageOf } from '../../core/errors.ts';
import { oneAtATime } from '../../system/one-at-a-time.ts';
import { mendPrivateClone, type RunClone } from './private-clone.ts';

/** Keeps a run going when its private clone is deleted or damaged. */
export class CloneMender {
  /** Is called when the clone has been made anew. */
  onMended = () => {};
  private readonly inTurn = oneAtATime();
  private lacksState = false;

  constructor(
    private readonly clone: RunClone,
    private readonly notice: (text: string) => void,
  ) {}

  /** It starts no process unless the clone is gone, or `said`, the words of a failure, point to damage. */
  mend(said?: string): Promise<void> {
    const { clone } = this;
    return this.inTurn(async () => {
      if (await mendPrivateClone(clone, said)) {
        this.lacksState = true;
        this.notice(`The private clone in ${clone.folder} was deleted or damaged, and has been made anew.`);
        this.onMended();
      }
      if (this.lacksState) await clone.session.store.head().catch(unlessNotInitialized);
      this.lacksState = false;
    });
  }

  /** For a caller that only reports a failure, and tries again later. Returns whether the clone was its cause. */
  async explains(error: unknown): Promise<boolean> {
    const { generation } = this.clone;
    await this.mend(messageOf(error)).catch(() => undefined);
    return generation !== this.clone.generation;
  }

  /** Does the work in a sound clone, and again if the clone was lost meanwhile. */
  async around<T>(work: () => Promise<T>): Promise<T> {
    await this.mend();
    const { generation } = this.clone;
    try {
      return await work();
    } catch (error) {
      await this.mend(messageOf(error));
      if (generation === this.clone.generation) throw error;
      return this.around(work);
    }
  }
}

function unlessNotInitialized(error: unknown) {
  if (!(error instanceof LoopxError && error.code === 'not_initialized')) throw error;
}
