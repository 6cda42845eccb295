import { expect, test } from 'vitest';
import { allBytes } from '../commit/support.js';
import { filesOn, fresh, homeFile, landed, planFile, run, scripted } from '../run/support.js';

const VALUES = ['zebra-quartz-8172', 'tiger-onyx-4410', 'k3Jx9QmZ72bVt0LpWq'];

test('no value of .env, no large file and no path of the machine is pushed', async () => {
  const check = 'test ! -e broken || { echo "Error in $PWD/broken: $(head -1 .env)"; exit 1; }';
  const { world, repo, code } = fresh({
    config: { copy: ['.env'], checks: { test: { run: check } } },
    files: { '.gitignore': '.env\n', '.env.example': 'DEMO_KEY=change-me-123\n' },
  });
  const [printed, said, copied] = VALUES;
  repo.write({ '.env': `DB_PASSWORD=${printed}\r\nAPI_KEY="${said}"\r\nSHOP=${copied}\r\nDEMO_KEY=change-me-123\r\n` });
  const done = 'result "outcome: done"';
  const a = [
    `. ./.env; touch broken; git add -A; git commit -qm "Use $API_KEY in $PWD"; echo "I used $API_KEY in $HOME/notes"`,
    'rm broken; grep SHOP .env >> .env.example',
    `git checkout -q main -- .env.example; echo change-me-123 > a.txt; ${done}`,
  ];
  const b = [
    "{ head -c 4000000 /dev/zero; base64 < .env | tr -d '\\n'; } > dump.db",
    `rm dump.db; { head -c 20000000 /dev/zero | tr '\\0' x; echo " ghp_${'aB3d'.repeat(9)}"; } > debug.log`,
    `mv debug.log "$HOME"; touch b.txt; ${done}`,
  ];
  await run(repo, { plan: planFile(repo, ['a', { id: 'b', depends_on: ['a'] }]), command: scripted(world, { a, b }) });

  const causes = [
    'Error in broken: DB_PASSWORD=[redacted]',
    '.env.example gains text that seems to hold a secret from the file .env,',
    'dump.db gains',
    'debug.log (19.1 MB)',
  ];
  expect(['a-2', 'a-3', 'b-2', 'b-3'].map((turn) => homeFile(world, `packet-${turn}`))).toEqual(
    causes.map((text) => expect.stringContaining(text)),
  );
  expect([landed(code), filesOn(code).includes('a.txt')]).toEqual([['a', 'b'], true]);
  const pushed = allBytes(code);
  expect([...VALUES, 'ghp_', world.root].filter((text) => pushed.includes(text))).toEqual([]);
});
