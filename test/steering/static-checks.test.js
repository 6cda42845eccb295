import { expect, test } from 'vitest';
import { staticChecks } from '../../src/engine/start/static-checks.ts';

const scripts = (given) => ({ 'package.json': `\ufeff${JSON.stringify({ scripts: given })}` });

test.each([
  ['npm test', scripts({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }), ['npm run lint', 'npm run typecheck']],
  [
    'pnpm test',
    scripts({ 'check:lint': 'eslint .', 'check:type': 'tsc' }),
    ['pnpm run check:lint', 'pnpm run check:type'],
  ],
  ['npm test', scripts({ pretest: 'npm run all', test: 'tape', all: 'run-s lint', lint: 'eslint .' }), []],
  ['npm test', scripts({ test: 'jest', lint: 'eslint --fix .', tsc: 'tsc --watch' }), []],
  ['npm test', { 'package.json': '{ broken' }, []],
  ['uv run pytest', { 'pyproject.toml': '[tool.ruff.lint]', 'mypy.ini': '' }, ['uv run ruff check .', 'uv run mypy .']],
  ['pytest', { 'pyproject.toml': '[project]' }, []],
  ['go test ./...', {}, ['go vet ./...']],
  ['cargo test', { 'Cargo.toml': '[lints.clippy]' }, ['cargo clippy']],
  ['make test', { Makefile: 'test:\nlint: deps\n' }, ['make lint']],
])('beside %s, the project %j is offered %j', async (command, files, offered) => {
  const found = await staticChecks(async (path) => files[path], command);
  expect(Object.values(found).filter(Boolean)).toEqual(offered);
});
