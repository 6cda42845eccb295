/** The commands that a project of a known kind usually has. They are only ever offered to the user. */
import type { Git } from '../../git/git.ts';

interface Usual {
  test: string;
  setup?: string;
}

/** By a file at the top of the project. The first row that applies wins. */
const BY_FILE: [file: string, commands: Usual][] = [
  ['pnpm-lock.yaml', { test: 'pnpm test', setup: 'pnpm install --frozen-lockfile' }],
  ['yarn.lock', { test: 'yarn test', setup: 'yarn install' }],
  ['bun.lock', { test: 'bun run test', setup: 'bun install' }],
  ['package-lock.json', { test: 'npm test', setup: 'npm ci' }],
  ['package.json', { test: 'npm test' }],
  ['Cargo.toml', { test: 'cargo test' }],
  ['go.mod', { test: 'go test ./...' }],
  ['uv.lock', { test: 'uv run pytest' }],
  ['pytest.ini', { test: 'pytest' }],
  ['pyproject.toml', { test: 'pytest' }],
  ['setup.py', { test: 'pytest' }],
  ['gradlew', { test: './gradlew test' }],
  ['pom.xml', { test: 'mvn test' }],
  ['mix.exs', { test: 'mix test', setup: 'mix deps.get' }],
  ['Makefile', { test: 'make test' }],
];

export async function usualCommands(git: Git, commit: string): Promise<Usual | undefined> {
  const files = (await git.text(['ls-tree', '--name-only', commit])).split('\n');
  return BY_FILE.find(([file]) => files.includes(file))?.[1];
}
