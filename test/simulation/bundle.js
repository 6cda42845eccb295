import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The landing code gets the simulated git in place of the modules that start git or a check. */
const resolveId = (source, importer = '') =>
  /src[/\\](engine|workspace)/.test(importer) &&
  /\/(git\/merge|git\/transplant|git\/ref-update|todo-message|own-commit|lost-tests|trial|blame\/\w+)\.ts$/.test(source)
    ? pathOf('run/git.js')
    : null;

/** Makes the expression between « and » a choice, so that one bundle holds every mutant. */
function plant(code, { file, from, to }, index) {
  const [before, expression, after] = from.split(/[«»]/);
  const original = before + expression + after;
  if (!code.includes(original)) throw new Error(`${file} no longer holds "${original}"`);
  return code.replace(original, () => `${before}(globalThis.mutant === ${index} ? (${to}) : (${expression}))${after}`);
}

/** The simulation as plain JavaScript over the code in src/. Its option `mutant` turns one of `mutants` on. */
export async function loadSimulation(mutants = []) {
  const folder = mkdtempSync(join(tmpdir(), 'loopx-simulation-'));
  const transform = (code, id) =>
    mutants.reduce(
      (text, mutant, index) => (id === pathOf(`../../src/${mutant.file}`) ? plant(text, mutant, index) : text),
      code,
    );
  try {
    const file = join(folder, 'simulate.cjs');
    await build({
      input: pathOf('simulate.js'),
      platform: 'node',
      logLevel: 'silent',
      shimMissingExports: true,
      plugins: [{ name: 'simulation', resolveId, transform }],
      output: { file, format: 'cjs', codeSplitting: false },
    });
    const { simulate } = createRequire(import.meta.url)(file);
    return ({ mutant, ...options }) => {
      globalThis.mutant = mutants.indexOf(mutant);
      return simulate(options);
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
