// Builds large states. Live work goes in through loopx; the past is written straight to git, in the stored format.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { env, folder, git, loopx, root, time } from './measure.js';

const AT = "'2026-01-01T00:00:00.000Z'";
const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

export function planFile(count, dependency = () => undefined) {
  const todo = (n) =>
    `  - { id: t${n}, title: "Handle case ${n} of the importer"${dependency(n) ? `, depends_on: [${dependency(n)}]` : ''} }\n`;
  const file = join(root, 'plan.yaml');
  writeFileSync(
    file,
    `goal: { id: bench, objective: Measure, quota: { slots: 100000 } }\ntodos:\n${Array.from({ length: count }, (_, n) => todo(n)).join('')}`,
  );
  return file;
}

export function emptyState(name) {
  const dir = folder(name);
  git(dir, ['init', '-q']);
  git(dir, ['commit', '-q', '--allow-empty', '-m', 'Start']);
  time(dir, loopx('init'));
  return dir;
}

/** The bucket of an id, as docs/format.md gives it. */
function bucket(id) {
  let hash = 0x811c9dc5;
  for (const char of id) hash = Math.imul(hash ^ char.charCodeAt(0), 0x01000193);
  return ((hash >>> 8) & 0xff).toString(16).padStart(2, '0');
}

/** Adds finished Todos and commits. Each commit changes one small file; the last one fills the buckets with all their Todos and receipts. */
async function addPast(dir, { finished, commits }) {
  const files = new Map();
  const append = (path, text) => files.set(path, (files.get(path) ?? '') + text);
  for (let n = 0; n < finished; n++) {
    const summary = `Handled case ${n}, and left the default output as it was`;
    append(
      `goals/bench/done/${bucket(`old${n}`)}.yaml`,
      `---\nid: old${n}\ntitle: Handle old case ${n} of the importer\nstatus: done\npriority: 2\nsummary: ${summary}\nself_reported: true\norder: ${n}\ncreated_at: ${AT}\nfinished_at: ${AT}\n`,
    );
  }
  for (let n = 0; n < commits; n++) {
    const [op, input, changes] = [6, 8, 8].map((bytes) => `x${randomBytes(bytes).toString('hex')}`);
    append(
      `receipts/${bucket(op)}.yaml`,
      `---\nop_id: ${op}\nat: ${AT}\nactor:\n  kind: agent\n  id: one\ncommand: todo done\ngoal: bench\ntodos:\n  - old${n}\nsummary: Complete old${n}\ninput: ${input}\nchanges: ${changes}\nresult:\n  goal_id: bench\n  todo: old${n}\n`,
    );
  }
  const child = spawn('git', ['fast-import', '--quiet'], { cwd: dir, env, stdio: ['pipe', 'inherit', 'inherit'] });
  for (let n = 1; n <= commits; n++) {
    const changed = [
      ['goals/bench/progress.yaml', `done: ${Math.floor((finished * n) / commits)}\n`],
      ...(n === commits ? files : []),
    ];
    const head = `commit refs/heads/loopx/state\ncommitter maintainer <maintainer@example.com> ${Math.floor(Date.now() / 1000) - commits + n} +0000\n${data(`Complete old${n}`)}`;
    const commit = `${head}${n === 1 ? 'from refs/heads/loopx/state^0\n' : ''}${changed.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`).join('')}\n`;
    if (!child.stdin.write(commit)) await once(child.stdin, 'drain');
  }
  child.stdin.end();
  await once(child, 'close');
}

/** A repository with a local authority, one lane and 1,000 open Todos, a fifth of them waiting for another. */
export async function state(name, past) {
  const dir = emptyState(name);
  time(
    dir,
    loopx(
      'goal',
      'apply',
      planFile(1000, (n) => n % 5 === 4 && `t${n - 1}`),
    ),
  );
  time(dir, loopx('start-goal', '--host-surface', 'shell', '--agent-id', 'one'));
  if (past) await addPast(dir, past);
  git(dir, ['gc', '-q']);
  return dir;
}

/** Adds a pack of code that does not compress, on a branch of its own. */
export async function addCode(dir, megabytes) {
  const child = spawn('git', ['-c', 'pack.compression=0', 'fast-import', '--quiet', '--depth=0'], {
    cwd: dir,
    env,
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  child.stdin.write('commit refs/heads/code\ncommitter maintainer <maintainer@example.com> 1 +0000\ndata 4\nCode\n');
  for (let n = 0; n < megabytes * 32; n++) {
    child.stdin.write(`M 100644 inline src/${n % 100}/${n}.bin\ndata 32768\n`);
    if (!child.stdin.write(randomBytes(32_768))) await once(child.stdin, 'drain');
  }
  child.stdin.end();
  await once(child, 'close');
}

/** A state of format 2, with 10,000 open Todos. Every tenth has had a failed turn, which the upgrade must take apart. */
export function olderState(name) {
  const dir = emptyState(name);
  const failed = `notes:\n  - at: ${AT}\n    by: one\n    text: |-\n      The turn failed: check test failed.\n      Error: expected 2\n      The agent had said: I tried\n`;
  const todos = Array.from({ length: 10_000 }, (_, n) => [
    `goals/bench/todos/${bucket(`t${n}`)[0]}/t${n}.yaml`,
    `id: t${n}\ntitle: Handle case ${n} of the importer\nstatus: open\npriority: 2\n${n % 10 ? '' : failed}order: ${n}\ncreated_at: ${AT}\nupdated_at: ${AT}\n`,
  ]);
  const files = [['loopx.yaml', 'format: 2\n'], ['goals/bench/goal.yaml', 'id: bench\nobjective: Measure\n'], ...todos];
  const changes = files.map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`).join('');
  const head = `commit refs/heads/loopx/state\ncommitter maintainer <maintainer@example.com> 1 +0000\n${data('Plan')}`;
  const input = `${head}from refs/heads/loopx/state^0\n${changes}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: dir, env, input });
  return dir;
}
