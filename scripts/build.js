// Bundles src/ into dist/: the command line, the library with its types, and the single-file GitHub runner.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'rolldown';
import './generate.js';

const bundle = (input, output) =>
  build({
    input,
    platform: 'node',
    resolve: { mainFields: ['module', 'main'] },
    checks: { ineffectiveDynamicImport: false },
    output: { minify: true, dynamicImportInCjs: false, ...output },
  });

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  // CommonJS starts sooner than ES modules, and each dynamic import becomes a chunk that loads only when it is used.
  bundle('src/cli/entry.ts', {
    format: 'cjs',
    dir: 'dist',
    entryFileNames: 'cli.cjs',
    chunkFileNames: 'cli-[name]-[hash].cjs',
  }),
  bundle('src/index.ts', {
    format: 'esm',
    dir: 'dist',
    entryFileNames: 'index.js',
    chunkFileNames: 'lib-[name]-[hash].js',
    minify: false,
  }),
  existsSync('src/cli/github-runner.ts') &&
    bundle('src/cli/github-runner.ts', { format: 'cjs', file: 'dist/github-runner.cjs', codeSplitting: false }),
]);

if (!process.argv.includes('--no-types')) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
}
