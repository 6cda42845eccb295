// Bundles src/ into dist/: the command line, the library with its types, the single-file GitHub runner, and the
// licence notices for what they include.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { build } from 'rolldown';
import './generate.js';
import { bundledPackages, notices } from './notices.js';
import { packRunner } from './pack-runner.js';

const RUNNER = 'dist/github-runner.cjs';

async function bundle(input, output) {
  const built = await build({
    input,
    platform: 'node',
    resolve: {
      mainFields: ['module', 'main'],
      alias: {
        // The build of yaml for Node cannot be trimmed, and prints to standard output when LOG_STREAM or LOG_TOKENS is set.
        yaml: resolve('node_modules/yaml/browser/index.js'),
        'node-forge': resolve('scripts/no-certificates.js'),
      },
    },
    checks: { ineffectiveDynamicImport: false },
    output: { minify: true, dynamicImportInCjs: false, ...output },
  });
  return built.output;
}

rmSync('dist', { recursive: true, force: true });
const [cli, library, runner] = await Promise.all([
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
  bundle('src/cli/github-runner.ts', { format: 'cjs', file: RUNNER, codeSplitting: false }),
]);

writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(bundledPackages([...cli, ...library, ...runner])));
// The runner is copied alone into users' repositories, so it carries its notices and this project's own licence.
writeFileSync(RUNNER, packRunner(runner[0].code, notices(['.', ...bundledPackages(runner)])));

if (!process.argv.includes('--no-types')) {
  const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'scripts/tsconfig.types.json'], { stdio: 'inherit' });
}
