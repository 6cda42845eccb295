import type { ForgeName } from '../../core/forge.ts';
import { oneLine } from '../../core/text.ts';
import type { Synced } from '../../forge/sync/report.ts';

export function syncText({ repository, dry_run, recorded, actions }: Synced, forge: ForgeName): string {
  const lines = [
    ...recorded.map((what) => `state   ${oneLine(what, 200)}`),
    ...actions.map(({ what }) => `${forge.padEnd(8)}${what}`),
  ];
  if (lines.length === 0) return `${repository} and the state agree. Nothing to do.`;
  return [...(dry_run ? ['A dry run: nothing was written. A sync would do this:'] : []), ...lines].join('\n');
}
