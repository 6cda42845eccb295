// Writes src/generated/result-hooks.ts: the code that runs inside a check's test runners, as text.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'rolldown';

const INSIDE = 'src/proof/results/inside';

/** A project's tests may run on an older Node than loopx does. */
async function bundle(name) {
  const { output } = await build({
    input: `${INSIDE}/${name}.ts`,
    platform: 'node',
    write: false,
    transform: { target: 'node14.18' },
    output: { format: 'cjs', minify: true },
  });
  return output[0].code;
}

const texts = {
  PRELOAD_CODE: await bundle('preload'),
  WRAPPER_CODE: await bundle('wrapper'),
  PYTHON_CODE: readFileSync(`${INSIDE}/sitecustomize.py`, 'utf8'),
};

mkdirSync('src/generated', { recursive: true });
writeFileSync(
  'src/generated/result-hooks.ts',
  Object.entries(texts)
    .map(([name, text]) => `export const ${name}: string = ${JSON.stringify(text)};\n`)
    .join(''),
);
