/** The shell scripts that stand in front of programs on the check's PATH. */

import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { shellWord } from '../../core/text.ts';
import type { Env } from '../../system/env.ts';
import { findOnPath } from '../../system/programs.ts';
import { PRELOAD, PROGRAMS, PYTHON, preloadOption, WRAPPER } from './records.ts';
import { readSmallFile } from './small-file.ts';

const SCRIPT_FILES = '**/{package.json,[Mm]akefile,GNUmakefile,[Jj]ustfile,Taskfile.y*ml,*.mk,*.sh,.envrc}';
const MOST_SCRIPT_BYTES = 2 ** 20;

/** The wrapper takes its own folder off PATH, so that neither it nor a version manager's shim finds it again. */
const script = (folder: string, body: string) => `#!/bin/sh
own=${shellWord(join(folder, PROGRAMS))}
rest=:$PATH:
while case $rest in *:"$own":*) ;; *) false ;; esac; do rest=\${rest%%:"$own":*}:\${rest#*:"$own":}; done
rest=\${rest#:}
PATH=\${rest%:}
${body}
`;

/** Go and Cargo take no plug-in, so their tests are run by a program that reads their output. */
const readingOutput = (folder: string, name: string) => `for word; do
  case $word in test | t) exec ${shellWord(process.execPath)} ${shellWord(join(folder, WRAPPER))} ${name} "$@" ;; esac
done
exec ${name} "$@"`;

/** Adds our part to a variable again, after a script such as `NODE_OPTIONS=--no-warnings jest` has replaced it. */
const restoring = (name: string, variable: string, part: string, value: string) => `part=${shellWord(part)}
case $${variable} in *"$part"*) ;; *) export ${variable}="${value}" ;; esac
exec ${name} "$@"`;

/** The text of the command, and of the scripts near the top of the tree that it may call. */
function scriptsOf(run: string, top: string): string {
  const options = { cwd: top, deep: 3, ignore: ['**/node_modules'], followSymbolicLinks: false, absolute: true };
  const files = globSync([SCRIPT_FILES, '{script,scripts}/*'], options);
  return [run, ...files.map((file) => readSmallFile(file, MOST_SCRIPT_BYTES))].join('\n');
}

/**
 * Each wrapper's name and text. A program that is not installed gets none, so that a script can still tell. Build tools
 * remember where they found an interpreter, so one is wrapped only in a project that sets the variable itself.
 */
export function wrappersFor(folder: string, check: { run: string; top: string; env: Env }): [string, string][] {
  if (process.platform === 'win32') return [];
  const scripts = scriptsOf(check.run, check.top);
  const bodies = ['go', 'cargo'].map((name): [string, string] => [name, readingOutput(folder, name)]);
  if (scripts.includes('NODE_OPTIONS='))
    bodies.push([
      'node',
      restoring('node', 'NODE_OPTIONS', preloadOption(join(folder, PRELOAD)), '$NODE_OPTIONS $part'),
    ]);
  if (/PYTHONPATH *:?=/.test(scripts))
    for (const name of ['python', 'python3', 'pytest', 'coverage', 'uv', 'poetry'])
      bodies.push([name, restoring(name, 'PYTHONPATH', join(folder, PYTHON), `$part\${PYTHONPATH:+:$PYTHONPATH}`)]);
  return bodies.filter(([name]) => findOnPath(name, check.env)).map(([name, body]) => [name, script(folder, body)]);
}
