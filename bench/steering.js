// The packet of a steered Goal, and what a run costs while it waits for a phone. A small local server stands in for ntfy.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { env, folder, git, loopx, time } from './measure.js';

const WAIT_S = Number(process.env.LOOPX_BENCH_WAIT_S ?? 120);
const START_S = 5;

const TODO = {
  title: 'Add --group-by to the report command',
  body: 'Group rows in src/report.js by month or category, and sum each group. Refuse other keys with exit code 2. Test both in test/group.test.js.',
};

/** Answers a request, and on a Todo asks a person how large its packet was, which makes the run wait. */
const AGENT = `if [ -n "$LOOPX_TODO_ID" ]; then echo "question: $(wc -c < "$LOOPX_PACKET_FILE") bytes?"
else echo 'reply: Every packet says so.'; fi > "$LOOPX_RESULT_FILE"`;

function steeredProject() {
  const cwd = folder('steering');
  mkdirSync(join(cwd, '.loopx'));
  writeFileSync(join(cwd, '.loopx/config.yaml'), 'checks: { test: { run: "true", files: ["test/**", package.json] } }');
  writeFileSync(join(cwd, 'AGENTS.md'), '# Rules\n');
  const goal = {
    objective: 'Add --format json and --group-by to the report command, with tests',
    acceptance: ['report --format json prints valid JSON', 'report --group-by month sums each month'],
  };
  const later = Array.from({ length: 9 }, (_, n) => ({ ...TODO, id: `later-${n}`, depends_on: ['first'] }));
  writeFileSync(`${cwd}.yaml`, JSON.stringify({ goal, todos: [{ ...TODO, id: 'first' }, ...later] }));
  git(cwd, ['init', '--bare', `${cwd}.git`]);
  for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Start'], ['remote', 'add', 'origin', `${cwd}.git`]])
    git(cwd, args);
  git(cwd, ['push', '-u', 'origin', 'HEAD']);
  time(cwd, loopx('init'));
  time(cwd, loopx('goal', 'apply', `${cwd}.yaml`));
  time(cwd, loopx('goal', 'note', 'The tests need TZ=UTC, or the sums of a month are off by a day.'));
  for (const text of ['Call the flag --by, not --group-by', 'Sort the groups by their key, and put the total last'])
    time(cwd, loopx('steer', text, '--as-person'));
  return cwd;
}

/** The CPU seconds of a run and of all that it starts, from the shell's `times`. */
async function cpuSeconds(cwd, ...flags) {
  const command = loopx('run', ...flags, '--', 'sh', '-c', AGENT);
  const script = '"$@" >/dev/null; [ $? = 10 ] && times';
  const { stdout } = await promisify(execFile)('sh', ['-c', script, 'sh', ...command], { cwd, env });
  const children = stdout.trim().split('\n').at(-1);
  return [...children.matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60 + Number(s), 0);
}

export default async function measureSteering() {
  const cwd = steeredProject();
  let [question, polls] = ['', 0];
  const server = createServer(async (request, response) => {
    for await (const chunk of request) question += chunk;
    if (request.method === 'GET') polls++;
    response.end(request.method === 'POST' ? '{"event":"message"}' : '');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await cpuSeconds(cwd, '--until-idle', '--ntfy', `http://127.0.0.1:${server.address().port}`);
    const bytes = Number(/(\d+) bytes/.exec(question)[1]);
    const start = await cpuSeconds(cwd, '--max-time', `${START_S}s`);
    polls = 0;
    const share = (((await cpuSeconds(cwd, '--max-time', `${START_S + WAIT_S}s`)) - start) / WAIT_S) * 100;
    if (polls === 0) throw new Error('the run never asked the server for answers');
    return [
      { work: 'an ordinary packet, after two requests', measured: `${bytes} bytes`, target: '3 KB', ok: bytes < 3072 },
      {
        work: `waiting run with a phone: CPU over ${WAIT_S} s`,
        measured: `${share.toFixed(2)}%, ${polls} requests`,
        target: '1%',
        ok: share < 1,
      },
    ];
  } finally {
    server.close();
  }
}
