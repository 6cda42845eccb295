import type { Session } from '../app/session/session.ts';
import type { ForgeName } from '../core/forge.ts';
import type { Synced } from '../forge/sync/report.ts';
import { command, toggle } from './command.ts';
import { syncText } from './views/sync.ts';

/** The command `sync`, which every forge has. */
export const syncCommand = (
  forge: ForgeName,
  run: (session: Session, input: { dry_run?: boolean }) => Promise<Synced>,
) =>
  command({
    name: `${forge} sync`,
    summary: 'Post questions, take answers, and read CI and reviews into the state',
    example: `loopx ${forge} sync --dry-run`,
    access: 'none',
    flags: { dry_run: toggle('say what would be done, and write nothing') },
    run,
    text: (synced) => syncText(synced, forge),
  });
