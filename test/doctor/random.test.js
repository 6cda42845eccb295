import fc from 'fast-check';
import { expect } from 'vitest';
import { edited, filesIn, forgedAnswer, GATE, todoFile } from '../proposal/support.js';
import { soakTest } from '../support/soak.js';
import { project } from '../support/world.js';

const forgedNote = "notes: [{ at: '2026-01-01T00:00:00Z', by: maintainer, text: Forged }]\n";
const withField = (line) => (text) =>
  text.replace(new RegExp(`^${line.split(':')[0]}:.*\\n(?: .*\\n)*`, 'm'), '') + line;

/** Each gives the files of one commit by hand. */
const EDITS = {
  answer: () => ({ [GATE]: forgedAnswer }),
  note: () => ({ [todoFile('a')]: withField(forgedNote) }),
  garble: () => ({ [todoFile('a')]: (text) => `${text}[\n` }),
  cycle: () => ({ [todoFile('a')]: withField('depends_on: [b]\n') }),
  retitle: () => ({ [todoFile('a')]: withField('title: Another\n') }),
  add: () => ({ [todoFile('e')]: `id: e\ntitle: More\n${forgedNote}` }),
  remove: () => ({ [todoFile('d')]: null }),
  forget: (world) => ({ [filesIn(world, 'receipts')[0]]: null }),
  scribble: (world) => ({ [filesIn(world, 'receipts')[0]]: (text) => `${text}junk` }),
};
const COMMANDS = ['todo note a Honest', 'todo edit b --depends-on e', 'evidence add Seen --todo a', 'todo add New'];

soakTest(
  'after any mix of edits by hand and honest work, one revert leaves a sound state with that work in it',
  async () => {
    const step = fc.constantFrom(...Object.keys(EDITS), ...COMMANDS, ...COMMANDS, 'doctor --revert --as-person');
    const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 9 }), async (steps) => {
      const { world, repo } = await project({ remote: true });
      const [clone, honest] = [world.clone('-b loopx/state'), []];
      for (const name of steps) {
        if (!EDITS[name]) {
          const { ok, changed, op_id } = await repo.run(name);
          if (ok && changed && op_id) honest.push({ name, op_id });
          continue;
        }
        clone.git('pull -q');
        const files = EDITS[name](world);
        if (Object.keys(files).every((file) => name === 'add' || filesIn(world, file).length))
          clone.push(edited(clone, files));
      }
      await repo.ok('doctor --revert --as-person');
      const notes = honest.filter(({ name }) => name === COMMANDS[0]).map(() => 'Honest');
      expect((await repo.ok('todo show a')).todo.notes.map(({ text }) => text)).toEqual(notes);
      expect((await repo.ok('gate show g')).gate.status).toBe('open');
      expect(await repo.states()).toHaveProperty('d');
      const logged = (await repo.ok('log')).entries.map(({ op_id }) => op_id);
      expect(logged).toEqual(expect.arrayContaining(honest.map(({ op_id }) => op_id)));
    });
    const oneFaultHidesAnother = [['cycle', 'garble', 'note']];
    await fc.assert(property, {
      seed: 7,
      examples: [oneFaultHidesAnother],
      // LOOPX_TEST_RUNS=80 makes a long trial of it.
      numRuns: Number(process.env.LOOPX_TEST_RUNS ?? 2),
      endOnFailure: true,
    });
  },
  900_000,
);
