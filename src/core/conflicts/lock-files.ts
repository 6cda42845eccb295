/** Lock files that their own tool can make again from the merged manifest. */

import { nameOf } from '../proof/manifest.ts';
import type { Texts } from './package-json.ts';

interface LockFile {
  /** Keeps the versions that the file has, adds what is missing, and installs nothing. */
  command: string;
  /** Finds the name and the version of each package, and the commit of one that comes from git. */
  entry: RegExp;
}

const NPM = {
  command: 'npm install --package-lock-only --ignore-scripts --no-audit --no-fund',
  entry:
    /"(?:[^"\n]*node_modules\/)?([^"\n]+)": \{\s+(?:"name": "[^"]*",\s+)?"version": "([^"]+)"(?:,\s+"resolved": "git[^"#]*#(\w+))?/g,
};
const TOML_ENTRY = /^name = "([^"]+)"\r?\nversion = "([^"]+)"(?:\r?\nsource = [^#\n]*#(\w+))?/gm;

const LOCK_FILES = new Map<string, LockFile>([
  ['package-lock.json', NPM],
  ['npm-shrinkwrap.json', NPM],
  [
    'pnpm-lock.yaml',
    {
      command: 'pnpm install --lockfile-only --ignore-scripts --no-frozen-lockfile',
      entry: /^ {2}'?\/?(@?[^@\s']+)@([^\s'(]+)(?=['(]|:\s)/gm,
    },
  ],
  ['uv.lock', { command: 'uv lock', entry: TOML_ENTRY }],
  ['Cargo.lock', { command: 'cargo update --workspace', entry: TOML_ENTRY }],
]);

export const lockCommandOf = (path: string) => LOCK_FILES.get(nameOf(path))?.command;

/**
 * Whether a lock file that was made again still has each version to which a side had moved a package. No manifest need
 * ask for such an update, so the tool would drop it in silence.
 */
export function keepsUpdates(path: string, { base = '', ours, theirs }: Texts, remade: string): boolean {
  const entry = LOCK_FILES.get(nameOf(path))?.entry;
  const entriesIn = (text: string) =>
    [...(entry ? text.matchAll(entry) : [])].map(([, name, ...version]) => ({ name, pin: `${name} ${version}` }));
  const [before, after] = [entriesIn(base), new Set(entriesIn(remade).map(({ pin }) => pin))];
  const [oldNames, oldPins] = [new Set(before.map(({ name }) => name)), new Set(before.map(({ pin }) => pin))];
  return [ours, theirs]
    .flatMap(entriesIn)
    .every(({ name, pin }) => !oldNames.has(name) || oldPins.has(pin) || after.has(pin));
}
