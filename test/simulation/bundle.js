import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';

/** Rules that are broken on purpose, each with the promise that the simulation must then find broken. */
export const MUTANTS = [
  {
    name: 'a live claim stops nobody',
    file: 'core/frontier.ts',
    from: 'if (othersHold(todo))',
    to: 'if (false)',
    caught: 'One truth',
  },
  {
    name: 'a turn from another work tree may write back',
    file: 'core/turn/finish.ts',
    from: 'if (!known.includes(turn.id))',
    to: 'if (false)',
    caught: 'One truth',
  },
  {
    name: 'an effect is taken on trust',
    file: 'core/condition/effects.ts',
    from: "judge(tx, g, effect.condition) !== 'met'",
    to: 'false',
    caught: 'Saying is not doing',
  },
  {
    name: 'unpushed code completes',
    file: 'core/todo/done.ts',
    from: 'if (done) requireShipped',
    to: 'if (false) requireShipped',
    caught: 'Saying is not doing',
  },
  {
    name: 'an agent may act as a person',
    file: 'core/people.ts',
    from: 'byAgent(actor) && !actor.shared',
    to: 'false',
    caught: 'Identity is explicit',
  },
  {
    name: 'rejected work is forgotten',
    file: 'core/gate/questions.ts',
    from: 'if (!isRejected(gate)) continue;',
    to: 'continue;',
    caught: 'No silent wait',
  },
  {
    name: 'a wake-up stamps the Goal',
    file: 'core/turn/start.ts',
    from: 'if (!decision.should_run) return',
    to: "if (!decision.should_run && (g.goal.objective += '.')) return",
    caught: 'Waiting is free',
  },
  {
    name: 'lists are left out of the files',
    file: 'core/shape.ts',
    from: 'field.length === 0',
    to: 'field.length < 2',
    caught: 'A clone is a backup',
  },
];

/** The simulation as plain JavaScript over the rules in src/, with one of them broken if a mutant is given. */
export async function loadSimulation(mutant) {
  const folder = mkdtempSync(join(tmpdir(), 'loopx-simulation-'));
  const transform = (code, id) => {
    if (!mutant || !id.replaceAll('\\', '/').endsWith(`src/${mutant.file}`)) return null;
    if (!code.includes(mutant.from)) throw new Error(`${mutant.file} no longer holds "${mutant.from}"`);
    return code.replace(mutant.from, mutant.to);
  };
  try {
    const file = join(folder, 'simulate.cjs');
    const input = fileURLToPath(new URL('simulate.js', import.meta.url));
    await build({
      input,
      platform: 'node',
      logLevel: 'silent',
      plugins: [{ name: 'mutant', transform }],
      output: { file, format: 'cjs', codeSplitting: false },
    });
    return createRequire(import.meta.url)(file).simulate;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
