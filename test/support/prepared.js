// Setting a project up takes dozens of git processes, so its files are kept, and written out again for the next test.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** The state holds the times of its set-up, which tests take to be a moment ago. */
const MAX_AGE_MS = 20_000;

const prepared = new Map();

/** Two projects of one test must not share a history, so a copy serves each test once. */
function useForThisTest(copy) {
  copy.inUse = true;
  onTestFinished(() => {
    copy.inUse = false;
  });
}

export function keepPrepared(key, root) {
  const entries = readdirSync(root, { recursive: true }).map((name) => {
    const stat = statSync(join(root, name));
    return { name, mode: stat.mode, content: stat.isFile() ? readFileSync(join(root, name)) : undefined };
  });
  for (const [old, { time }] of prepared) if (Date.now() - time > MAX_AGE_MS) prepared.delete(old);
  prepared.set(key, { root, entries, time: Date.now() });
  useForThisTest(prepared.get(key));
}

/** Returns whether there was a copy to write. */
export function restorePrepared(key, root) {
  const copy = prepared.get(key);
  if (!copy || copy.inUse || Date.now() - copy.time > MAX_AGE_MS) return false;
  useForThisTest(copy);
  for (const { name, mode, content } of copy.entries) {
    // A clone's git configuration names its remote by its path.
    const namesRemote = name.endsWith(join('.git', 'config'));
    const written = namesRemote ? content.toString().replaceAll(basename(copy.root), basename(root)) : content;
    if (content) writeFileSync(join(root, name), written, { mode });
    else mkdirSync(join(root, name), { recursive: true });
  }
  return true;
}
