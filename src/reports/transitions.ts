import type { Session } from '../app/session/session.ts';
import type { Goal, Receipt } from '../core/model.ts';
import { commitsIn } from '../store/log.ts';

/** The board looks back this many transitions, so that it costs what is open and not what is past. */
const MOST = 2000;

/** The latest transitions of a state branch that moves on. Each receipt is parsed once. */
export class Transitions {
  private revision?: string;
  private byOp = new Map<string, Receipt>();
  private readonly pauses = new Map<string, { updated_at?: string; at?: string }>();

  constructor(private readonly session: Session) {}

  /** Oldest first. */
  async upTo(revision: string): Promise<Receipt[]> {
    if (revision !== this.revision) {
      const commits = await commitsIn(this.session.repo.git, revision, { flags: [`-n${MOST}`] });
      const history = await this.session.store.history(revision);
      const receipts = commits.flatMap(({ op }) => (op && (this.byOp.get(op) ?? history.receipt(op))) || []);
      this.byOp = new Map(receipts.reverse().map((receipt) => [receipt.op_id, receipt]));
      this.revision = revision;
    }
    return [...this.byOp.values()];
  }

  /** When the Goal last changed its status. Its record says only when it was last edited. */
  async statusChangedAt(revision: string, { id, updated_at }: Goal): Promise<string | undefined> {
    const known = this.pauses.get(id);
    if (known && known.updated_at === updated_at) return known.at;
    const search = ['log', '--first-parent', '-n1', '-s', '--format=%ct', '-G^status:', revision];
    const seconds = await this.session.repo.git.text([...search, '--', `:(top)goals/${id}/goal.yaml`]);
    const at = seconds ? new Date(Number(seconds) * 1000).toISOString() : undefined;
    this.pauses.set(id, { updated_at, at });
    return at;
  }
}
