import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../app/session/session.ts';
import { statsOf } from '../system/files.ts';
import { goalFolder, privateFolder } from '../workspace/clone/folders.ts';

const LOG_FILE = /^((?:turn|failed)-[a-z\d-]+)\.(?:.*\.)?log$/;

/** What a folder holds. A link is neither a file nor a folder. */
const entriesIn = (folder: string) =>
  statsOf(folder, lstatSync)?.isDirectory()
    ? readdirSync(folder, { withFileTypes: true }).map((entry) => ({ entry, path: join(folder, entry.name) }))
    : [];

/**
 * The logs of turns and of failed checks that this machine has for a Goal: the path of each, by the first part of its
 * name. They are found in loopx's own folders, and never by a path from the state, which anybody may have written.
 */
export function localLogs({ repo, local, options }: Session, goalId: string): Map<string, string> {
  const folders = entriesIn(goalFolder(privateFolder(repo, options.env), ''))
    .filter(({ entry }) => entry.name.split('.')[0] === goalId)
    .flatMap(({ path }) => entriesIn(path))
    .flatMap(({ entry, path }) => (entry.name.endsWith('logs') ? path : []));
  return new Map(
    [join(local.folder, 'logs'), ...folders].flatMap(entriesIn).flatMap(({ entry, path }) => {
      const name = entry.isFile() && LOG_FILE.exec(entry.name)?.[1];
      return name ? [[name, path]] : [];
    }),
  );
}
