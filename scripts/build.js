// Bundles src/ into dist/: the command line, the library with its types, and the single-file GitHub runner.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { build } from 'rolldown';
import chunks from '../bin/chunks.cjs';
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

  bundle('src/cli/github-runner.ts', { format: 'cjs', file: 'dist/github-runner.cjs', codeSplitting: false }),
]);

// Every function is compiled now, not at its first call. V8 takes bytecode only under the flags that it runs with.
setFlagsFromString('--no-lazy');
const scripts = readdirSync('dist')
  .filter((name) => name.startsWith('cli'))
  .map((name) => [name, chunks.compile(`dist/${name}`)]);
setFlagsFromString('--lazy');
for (const [name, script] of scripts) writeFileSync(`dist/${name}.v8`, script.createCachedData());

if (!process.argv.includes('--no-types')) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
}
