/** Finds the file and line of a Go test, since `go test` names only its package. */

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesFrom } from './watched-command.ts';

const TEST_FUNCTION = /^func ((?:Test|Example|Fuzz)[^\s(]*)\(/;

export function testFunctionsIn(file: string) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.flatMap((text, at) => {
    const [, name] = TEST_FUNCTION.exec(text) ?? [];
    return name ? [{ name, file, line: at + 1 }] : [];
  });
}

/** `folderFlag` is the command's own `-C`, if it has one. */
export function goSources(folderFlag: string[]) {
  const modules = linesFrom('go', [...folderFlag, 'list', '-m', '-f', '{{.Path}}\t{{.Dir}}'])
    .map((line) => line.split('\t') as [path: string, folder: string])
    .sort(([a], [b]) => b.length - a.length);
  const known = new Map<string, Map<string, { file: string; line: number }>>();

  /** A package outside the main modules keeps its import path. */
  function folderOf(name: string): string {
    const [path, folder] = modules.find(([each]) => `${name}/`.startsWith(`${each}/`)) ?? [];
    return path && folder ? join(folder, name.slice(path.length)) : name;
  }

  function testsOf(folder: string) {
    const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('_test.go')) : [];
    return new Map(files.flatMap((file) => testFunctionsIn(join(folder, file))).map(({ name, ...at }) => [name, at]));
  }

  return {
    folderOf,
    placeOf(name: string, test: string) {
      if (!known.has(name)) known.set(name, testsOf(folderOf(name)));
      return known.get(name)?.get(test) ?? { file: folderOf(name) };
    },
  };
}
