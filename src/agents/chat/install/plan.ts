/** Works out what installing or uninstalling hosts would change. It reads files through `disk` and writes none. */
import { posix } from 'node:path';
import { invalid, LoopxError, messageOf } from '../../../core/errors.ts';
import { digest } from '../../../system/digest.ts';
import { chatOf, HOSTS } from '../../catalog.ts';
import type { Host } from '../../host.ts';
import { EXTRAS, type Extra, type Piece } from '../types.ts';
import { editorFor } from './formats.ts';
import { MANIFEST, readManifest, writeManifest } from './manifest.ts';

export interface Disk {
  root: string;
  /** The root is the home folder. */
  user: boolean;
  read(path: string): string | undefined;
  exists(path: string): boolean;
}

export interface PlannedChange {
  path: string;
  action: 'create' | 'update' | 'delete' | 'unchanged';
  text?: string;
}

export interface Plan {
  changes: PlannedChange[];
  /** Folders that we made and that may now be empty, deepest first. */
  folders: string[];
  /** What was left as the user has it. */
  kept: string[];
}

const foldersOf = (path: string): string[] =>
  path.includes('/') ? [posix.dirname(path), ...foldersOf(posix.dirname(path))] : [];

/** Installs `hosts` with `extras` on top of those that they have; with no `extras`, uninstalls them. */
export function planHosts(disk: Disk, hosts: Host[], extras?: Extra[]): Plan {
  const manifest = readManifest(disk.read(MANIFEST));
  const { added, created } = manifest;
  for (const { id } of hosts) {
    const chosen = EXTRAS.filter((extra) => extras?.includes(extra) || manifest.hosts.get(id)?.includes(extra));
    if (extras) manifest.hosts.set(id, chosen);
    else manifest.hosts.delete(id);
  }

  const pathOf = (piece: Piece) => (disk.user ? piece.userPath : piece.path);
  const nameOf = (piece: Piece) => pathOf(piece) + (piece.format === 'file' ? '' : `#${piece.at.join('.')}`);
  const piecesOf = (host: Host, chosen: readonly Extra[]) =>
    (['base', ...chosen] as const).flatMap((part) => chatOf(host).parts(disk.root)[part]?.pieces ?? []);
  // Hosts share files, so a piece stays while any installed host wants it.
  const installed = HOSTS.filter(({ id }) => manifest.hosts.has(id));
  const wanted = new Set(installed.flatMap((host) => piecesOf(host, manifest.hosts.get(host.id) ?? [])).map(nameOf));

  const texts = new Map<string, string>();
  const kept: string[] = [];
  function reconcile(piece: Piece, host: Host) {
    const [path, name] = [pathOf(piece), nameOf(piece)];
    const editor = editorFor(path, piece, created);
    let text = texts.get(path) ?? disk.read(path) ?? '';
    const found = editor.read(text);
    const isWanted = wanted.has(name);
    if (!isWanted || found !== editor.wanted) {
      if (found === undefined || digest(found) === added.get(name)) {
        if (found !== undefined) text = editor.remove(text);
        if (isWanted) text = editor.add(text);
        added.set(name, digest(editor.wanted));
      } else if (piece.format === 'file' && !added.has(name)) {
        const message = `${host.name} needs ${path}, but a file of yours is there. Move it, then install again. Nothing was changed.`;
        throw new LoopxError('host_file_exists', message, { facts: { file: path } });
      } else kept.push(`${name} is not as loopx wrote it, so it was left as it is.`);
    }
    if (!isWanted) added.delete(name);
    texts.set(path, text);
  }

  for (const host of hosts) {
    for (const piece of piecesOf(host, EXTRAS)) {
      const name = nameOf(piece);
      if (extras ? !wanted.has(name) : wanted.has(name) || !added.has(name)) continue;
      try {
        reconcile(piece, host);
      } catch (error) {
        if (error instanceof LoopxError) throw error;
        const cause =
          messageOf(error).split('\n')[0] + (error instanceof Error && 'line' in error ? ` (line ${error.line})` : '');
        throw invalid(
          'host_config_broken',
          `${host.name}'s ${pathOf(piece)} cannot be edited: ${cause}. Mend it and try again. Nothing was changed.`,
          `loopx host ${extras ? 'install' : 'uninstall'} ${host.id}`,
        );
      }
    }
  }

  const folders = new Set<string>();
  const changes = [...texts].map(([path, text]): PlannedChange => {
    if (text) for (const each of [path, ...foldersOf(path)]) if (!disk.exists(each)) created.add(each);
    if (text || !created.has(path)) return changeOf(path, text);
    for (const folder of foldersOf(path)) if (created.has(folder)) folders.add(folder);
    return changeOf(path, undefined);
  });
  function changeOf(path: string, text: string | undefined): PlannedChange {
    const before = disk.read(path);
    if (before === text || (before === undefined && !text)) return { path, action: 'unchanged' };
    return { path, text, action: text === undefined ? 'delete' : before === undefined ? 'create' : 'update' };
  }

  const inUse = new Set(
    [...added.keys()].map((name) => name.replace(/#.*/, '')).flatMap((path) => [path, ...foldersOf(path)]),
  );
  for (const name of created) if (!inUse.has(name.replace(/#.*/, ''))) created.delete(name);
  const record = writeManifest(manifest);
  if (record !== writeManifest(readManifest(disk.read(MANIFEST)))) changes.push(changeOf(MANIFEST, record));
  if (!record) folders.add(posix.dirname(MANIFEST));
  return { changes, folders: [...folders].sort().reverse(), kept };
}
