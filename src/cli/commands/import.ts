import { oneLine, plural } from '../../core/text.ts';
import type { ImportInput, importTracker } from '../../importers/import.ts';
import { type ImportFinding, TOOLS, type Tool } from '../../importers/tracker.ts';
import { fields } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { command, toggle } from '../command.ts';

const PATH_HELP: Record<Tool, string> = {
  beads: 'the project folder, or the file that "bd export" wrote',
  backlog: 'the project folder, or its backlog folder',
  loopx: "the project folder, or a Goal's ACTIVE_GOAL_STATE.md",
  taskmaster: 'the project folder, or its tasks.json',
  markdown:
    'a file with checkboxes, such as a plan from spec-kit, Kiro or ralphex, or the folder of a tasks.md or TODO.md',
  ralph: 'the project folder, or its prd.json',
};

const HEADINGS: Record<ImportFinding['kind'], string> = {
  unreadable: 'Unreadable, and left out',
  duplicate_id: 'Duplicate ids',
  cycle: 'Cycles',
  dangling_link: 'Dangling links',
  credential: 'Credentials',
  shortened: 'Shortened',
  changed: 'Different from the earlier import',
  joined: 'Tests that must fail first',
  optional: 'Optional, and left out',
  not_work: 'Not work, and left out',
};
const FINDINGS_SHOWN = 5;

const tally = (counts: Record<string, number>) =>
  Object.entries(counts)
    .flatMap(([name, count]) => (count ? `${count} ${oneLine(name, 60)}` : []))
    .join(', ');

function importText(result: Awaited<ReturnType<typeof importTracker>>, paint: Paint): string {
  const { read, existing, dry_run, goal_id, held_gate } = result;
  const headline =
    read === existing
      ? `Nothing new: Goal "${goal_id}" has all ${plural(read, 'item')} already.`
      : `${dry_run ? 'Would import' : 'Imported'} ${plural(read - existing, 'item')} into Goal "${goal_id}".`;
  const findings = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const all = result.findings.filter((finding) => finding.kind === kind);
    const lines = all
      .slice(0, FINDINGS_SHOWN)
      .map(({ where, message }) => `  ${oneLine(message, 300)} ${paint.dim(`(${oneLine(where, 80)})`)}`);
    if (all.length > FINDINGS_SHOWN) lines.push(`  and ${all.length - FINDINGS_SHOWN} more; --json lists them all`);
    return all.length ? [[paint.yellow(`${heading}: ${all.length}`), ...lines].join('\n')] : [];
  });
  const summary = fields({
    Read: `${read}: ${tally(result.source_statuses)}`,
    Added: tally(result.added),
    With: [result.links && plural(result.links, 'link'), result.notes && plural(result.notes, 'note')]
      .filter(Boolean)
      .join(', '),
    'Here already': existing || undefined,
    Held: held_gate && `Gate "${held_gate}" blocks the held Todos until a person approves it`,
    Next: !dry_run && paint.cyan(`loopx status --goal-id ${goal_id}`),
  });
  return [headline, summary, ...findings].join('\n\n');
}

export default (Object.keys(TOOLS) as Tool[]).map((tool) =>
  command({
    name: `import ${tool}`,
    summary: `Bring in the items of ${TOOLS[tool]}, in one commit. --goal-id names or creates the Goal`,
    example: `loopx import ${tool} . --dry-run`,
    access: 'write',
    args: [{ field: 'path', help: PATH_HELP[tool] }],
    flags: { dry_run: toggle('report what would be imported, and write nothing') },
    async run(session, input: Omit<ImportInput, 'tool'>, { io, json }) {
      const { importTracker } = await import('../../importers/import.ts');
      return importTracker(session, { ...input, tool }, (step) => json || io.err(`${oneLine(step)}\n`));
    },
    text: importText,
  }),
);
