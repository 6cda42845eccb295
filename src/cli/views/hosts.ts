import type { listHosts } from '../../app/host/install.ts';
import { table } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';

export function hostsText({ hosts }: ReturnType<typeof listHosts>, paint: Paint): string {
  const rows = hosts.map(({ id, installed, entry, driver, abilities, extras, tested }) => [
    `${id}${installed ? ' *' : ''}`,
    entry,
    driver,
    Object.entries(abilities)
      .flatMap(([name, can]) => (can ? name.replace('_', ' ') : []))
      .join(', '),
    extras.map((extra) => `--${extra}`).join(' '),
    `${tested.against}: ${tested.detail}`,
  ]);
  const head = ['HOST', 'ENTRY', 'DRIVER', 'CAN', 'OPT-IN', 'TESTED AGAINST'];
  const shown = table([head, ...rows], (cell, _column, row) => (row === 0 ? paint.dim(cell) : cell));
  return `${shown}\n\n${hosts.some(({ installed }) => installed) ? '* installed here. ' : ''}Next: ${paint.cyan('loopx host install HOST')}`;
}

interface Files {
  files: { path: string; action: string }[];
  root?: string;
  dry_run?: boolean;
}

export function filesText({ files, dry_run, root }: Files): string {
  if (files.length === 0) return 'Nothing to change.';
  const rows = table(files.map(({ action, path }) => [`  ${action}`, path]));
  return `${dry_run ? 'Dry run; nothing was written. ' : ''}In ${root}:\n${rows}`;
}

export const stepsText = (steps: string[]) =>
  steps.length ? `\n\nLeft to do:\n${steps.map((step) => `  - ${step}`).join('\n')}` : '';
