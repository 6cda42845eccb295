import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loopx, ms, peakMemory, root, time } from './measure.js';
import { emptyState } from './states.js';

const NEAR_LIMIT = 8 * 2 ** 20 - 100;

const FILES = {
  size: () => '#'.repeat(200 * 2 ** 20),
  text: () => `todos: [{ title: ${'x'.repeat(NEAR_LIMIT)} }]`,
  nesting: () => `todos: ${'['.repeat(300_000)}`,
  values: () => `todos: [${'x,'.repeat(NEAR_LIMIT / 2)}]`,
  aliases: () => `a: &a x\ntodos: [${'*a,'.repeat(300_000)}]`,
  expansion: () =>
    `a0: &a0 [x, x, x, x, x, x, x, x, x]\n${Array.from({ length: 15 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`).join('')}`,
};

export default function refusals() {
  const [dir, file] = [emptyState('refusals'), join(root, 'past-limit.yaml')];
  const costs = Object.values(FILES).map((text) => {
    writeFileSync(file, text());
    return [time(dir, loopx('goal', 'apply', file), 2), peakMemory(dir, loopx('goal', 'apply', file), 2)];
  });

  const [slowest, largest] = [0, 1].map((index) => Math.max(...costs.map((cost) => cost[index])));
  return [
    {
      work: `refusing a plan, the worst of ${costs.length} limits`,
      measured: `${ms(slowest)}, ${largest} MB`,
      target: '1 s, 200 MB',
      ok: slowest < 1000 && largest < 200,
    },
  ];
}
