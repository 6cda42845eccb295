/** The commands that a project of a known kind usually has. They are only ever offered to the user. */
import { posix } from 'node:path';
import type { Git } from '../../git/git.ts';
import { toTop } from './subfolder.ts';

interface Usual {
  test: string;
  setup?: string;
  /** The test command where that `setup` has not run, if it is another. */
  withoutSetup?: string;
}

export const [PYTHON, VENV_PYTHON] =
  process.platform === 'win32' ? ['python', '.venv\\Scripts\\python'] : ['python3', '.venv/bin/python'];
const NEW_VENV = `${PYTHON} -m venv .venv`;

/** What pip is to install: the project itself, and what it lists for its tests. */
export function pipArguments(files: string[], read: (file: string) => string): string[] {
  const manifest = read('pyproject.toml');
  const isPackage = files.includes('setup.py') || /^\[(project|build-system|tool\.poetry)\]/m.test(manifest);
  const extras = /^\[project\.optional-dependencies\]\r?\n((?!\[).*\r?\n?)*/m.exec(manifest)?.[0] ?? '';
  const extra = ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^"?${name}"?\\s*=`, 'm').test(extras));
  const lists = files.filter((name) => /^((dev|tests?)[-_])?requirements([-_](dev|tests?))?\.txt$/.test(name));
  return [...(isPackage ? [extra ? `-e ".[${extra}]"` : '-e .'] : []), ...lists.map((name) => `-r ${name}`)];
}

/** An environment in the work tree, with all that and pytest. */
function withPip(files: string[], read: (file: string) => string): Usual {
  const wanted = pipArguments(files, read);
  return {
    test: `${VENV_PYTHON} -m pytest`,
    withoutSetup: 'pytest',
    setup: `${NEW_VENV} && ${VENV_PYTHON} -m pip install ${[...wanted, 'pytest'].join(' ')}`,
  };
}

/** By a file at the top of the project. The first row that applies wins. */
const BY_FILE: [file: string, commands: Usual | typeof withPip][] = [
  ['pnpm-lock.yaml', { test: 'pnpm test', setup: 'pnpm install --frozen-lockfile' }],
  ['yarn.lock', { test: 'yarn test', setup: 'yarn install' }],
  ['bun.lock', { test: 'bun run test', setup: 'bun install' }],
  ['package-lock.json', { test: 'npm test', setup: 'npm ci' }],
  ['package.json', { test: 'npm test' }],
  ['Cargo.toml', { test: 'cargo test' }],
  ['go.mod', { test: 'go test ./...' }],
  ['uv.lock', { test: 'uv run pytest', setup: 'uv sync' }],
  ['poetry.lock', { test: 'poetry run pytest', setup: `${NEW_VENV} && poetry install` }],
  ['pyproject.toml', withPip],
  ['setup.py', withPip],
  ['pytest.ini', withPip],
  ['gradlew', { test: './gradlew test' }],
  ['pom.xml', { test: 'mvn test' }],
  ['mix.exs', { test: 'mix test', setup: 'mix deps.get' }],
  ['Makefile', { test: 'make test' }],
];

const isNodeLock = (file: string) => /^(pnpm-lock\.yaml|(yarn|bun)\.lock|package-lock\.json)$/.test(file);

async function filesIn(git: Git, commit: string, folder: string) {
  return (await git.maybe(['ls-tree', '--name-only', `${commit}:${folder}`]))?.split('\n') ?? [];
}

/** As they would be typed in `folder`. Where that is no project of its own, they are those of the whole. */
export async function usualCommands(git: Git, commit: string, folder = ''): Promise<Usual | undefined> {
  const files = await filesIn(git, commit, folder);
  // A package of a workspace has its lock file at the top.
  if (folder && files.includes('package.json') && !files.some(isNodeLock))
    files.push(...(await filesIn(git, commit, '')).filter(isNodeLock));
  const found = BY_FILE.find(([file]) => files.includes(file))?.[1];
  const read = (file: string) => git.blobs([`${commit}:${posix.join(folder, file)}`])[0] ?? '';
  if (found || !folder) return typeof found === 'function' ? found(files, read) : found;
  const whole = await usualCommands(git, commit);
  return whole && { test: toTop(folder) + whole.test, setup: whole.setup && toTop(folder) + whole.setup };
}
