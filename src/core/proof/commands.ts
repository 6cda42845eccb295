/** Follows a check's command into the package scripts, recipes and script files that it calls. */

import { kindOfFile } from './kinds-of-file.ts';
import { scriptsNamedBy } from './manifest.ts';

/** The files of one version of a project. */
export interface Project {
  paths: Set<string>;
  read(path: string): string | undefined;
}

export interface Calls {
  /** The commands that lead to no further script of the project. */
  commands: string[];
  /** The files that hold the scripts on the way. */
  scripts: string[];
  /** The folders in which they run. The top is the empty string. */
  folders: string[];
}

const MOST_STEPS = 200;

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|turbo|lerna|nx)$/;
const IN_EVERY_PACKAGE = /^(-r|-ws|--recursive|--workspaces?|--filter|workspaces|turbo|lerna|nx)(=|$)/;
const RECIPE_FILES = new Map([
  ['make', ['GNUmakefile', 'makefile', 'Makefile']],
  ['just', ['justfile', 'Justfile']],
]);
const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|python[\d.]*|ruby|perl|php)$/;
const BEFORE_PROGRAM = /^(\w+=.*|env|cross-env|exec|time|npx|then|do|else)$/;
const SCRIPT_PATH = /(^|[/._-])(tests?|checks?|spec|lint|verify|ci|runner)([/._-]|$)|(^|\/)(scripts?|hack|tools)\//i;

/** A path from a folder, written from the top. */
export function pathFrom(folder: string, path: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${path}`.split('/'))
    if (part === '..') parts.pop();
    else if (part && part !== '.') parts.push(part);
  return parts.join('/');
}

const folderOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf('/'), 0));

const isShellScript = (path: string) => /\.(ba|z)?sh$|(^|\/)\.?[^./]+$/.test(path);

/** The prerequisites and the lines of the recipes that some words name, or else of the first one. */
function recipesFor(text: string, words: string[]): string[] {
  const recipes = [...text.replaceAll('\r\n', '\n').matchAll(/^(\w[\w.-]*)[^:=\n]*:(?!=)(.*)((?:\n[\t ].*)*)/gm)];
  const named = recipes.filter(([, name = '']) => words.includes(name));
  const reached = new Set(named.length ? named : recipes.slice(0, 1));
  for (const [, , needs = ''] of reached)
    for (const recipe of recipes) if (needs.split(/\s+/).includes(recipe[1] ?? '')) reached.add(recipe);
  return [...reached].map(([, , , lines = '']) => lines.replace(/^\s+[@-]*/gm, '\n'));
}

export function callsOf(run: string, { paths, read }: Project): Calls {
  const [commands, scripts, folders] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const steps = new Map([[`\0${run}`, { text: run, folder: '' }]]);
  const follow = (text: string, folder: string) =>
    steps.size < MOST_STEPS && steps.set(`${folder}\0${text}`, { text, folder });

  /** Gives whether the command leads on to a script of the project. */
  function leadsOn(words: string[], folder: string, isOutputUsed: boolean): boolean {
    const [program = '', ...args] = words;
    if (PACKAGE_MANAGER.test(program)) {
      const place = args.find((_, at) => /^(--prefix|--dir|--cwd|-C)$/.test(args[at - 1] ?? '')) ?? '';
      const manifests = words.some((word) => IN_EVERY_PACKAGE.test(word))
        ? [...paths].filter((path) => path.endsWith('/package.json')).slice(0, MOST_STEPS)
        : [pathFrom(folder, `${place}/package.json`)].filter((path) => paths.has(path));
      const lines = manifests.flatMap((path) => scriptsNamedBy(args, read(path)).map((line) => ({ path, line })));
      for (const { path, line } of lines) scripts.add(path) && follow(line, folderOf(path));
      return lines.length > 0;
    }
    const recipes = RECIPE_FILES.get(program)?.map((name) => pathFrom(folder, name));
    const recipeFile = recipes?.find((path) => paths.has(path));
    if (recipeFile) {
      scripts.add(recipeFile);
      for (const lines of recipesFor(read(recipeFile) ?? '', args)) follow(lines, folder);
      return true;
    }
    const called = INTERPRETER.test(program) ? args.find((word) => !word.startsWith('-')) : program;
    const path = pathFrom(folder, called ?? '');
    if (!paths.has(path) || (called === program && !program.includes('/'))) return false;
    // In `node cli.js | grep ok`, the file is the program under test.
    const isWholeCheck = steps.size === 1 && /sh$/.test(path) && !isOutputUsed;
    if (!isWholeCheck && !SCRIPT_PATH.test(path) && kindOfFile(path) === 'code') return false;
    scripts.add(path);
    return isShellScript(path) && !!follow(read(path) ?? '', folder);
  }

  for (const { text, folder: start } of steps.values()) {
    let folder = start;
    for (const command of text.replace(/\\\r?\n/g, ' ').split(/&&|\|\||[;\n]/)) {
      const all = command.split(/[\s"'()]+/).filter(Boolean);
      const words = all.slice(
        Math.max(
          0,
          all.findIndex((word) => !BEFORE_PROGRAM.test(word)),
        ),
      );
      if (words.length === 0 || /^(#|(set|echo|export)$)/.test(words[0] ?? '')) continue;
      if (words[0] === 'cd') folder = words[1]?.includes('$') ? folder : pathFrom(folder, words[1] ?? '');
      else if (!leadsOn(words, folder, /[|>]/.test(command.replace('2>&1', '')))) commands.add(words.join(' '));
      folders.add(folder);
    }
  }
  return { commands: [...commands], scripts: [...scripts], folders: [...folders] };
}
