// Every way of starting a turn, and every delivery, behind one interface. The agent is always the same shell script.

import { execFileSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { runBridge } from '../../src/engine/loop/bridge.ts';
import { standIns } from '../agents/stand-ins.js';
import { CHECK, calls, fresh, INTO, planFile, run, scripted } from '../run/support.js';

const AGENT = '--goal-id ship --agent-id builder';

/** What a host's model would learn from its prompt, as the variables of a plain command. */
function variablesIn(prompt, packetFile) {
  const [, kind, todo = ''] = /in Goal ship: (work on (\S+?)|\w+)\./.exec(prompt);
  return {
    LOOPX_TURN_KIND: todo ? 'todo' : kind,
    LOOPX_TODO_ID: todo,
    LOOPX_PACKET_FILE: packetFile,
    LOOPX_RESULT_FILE: /\S+result\.yaml/.exec(prompt)?.[0],
  };
}

/** Each takes up to `turns` turns. */
export const WAYS = {
  // A run has no limit on turns, so a Gate on the Todo stops it.
  run: ({ repo, command }) => run(repo, { command }),

  loop: ({ repo, command, turns }) =>
    repo.ok(`turn loop ${AGENT} --max-turns ${turns} --backoff 1s --max-time 20s --`, command),

  async 'run-once'({ repo, command, turns }) {
    for (let turn = 0; turn < turns; turn++) {
      const { exit, error } = await repo.run(`turn run-once ${AGENT} --`, command);
      if (exit !== 0 && exit !== 3) throw new Error(JSON.stringify({ exit, error }));
    }
  },

  kunluncode({ repo, command, turns }) {
    const host = standIns();
    host.act(`require('child_process').execFileSync('sh', [${JSON.stringify(command[1])}]);`);
    const flags = `--host-surface kunluncode --max-turns ${turns} --backoff 1s --max-time 20s`;
    return repo.with(host.env).ok(`turn loop ${AGENT} ${flags}`);
  },

  async bridge({ world, repo, command, turns }) {
    const [input, output] = [new PassThrough(), new PassThrough()];

    createInterface({ input: output }).on('line', (line) => {
      const { prompt } = JSON.parse(line);
      const env = { ...repo.env, ...variablesIn(prompt, `${world.home.write({ prompt }).dir}/prompt`) };
      try {
        execFileSync(command[0], command.slice(1), { cwd: repo.dir, env, stdio: 'pipe' });
        input.write('{"ok":true}\n');
      } catch {
        input.write('{"ok":false}\n');
      }
    });
    const options = { max_turns: turns, backoff: '1s', max_time: '20s' };
    await runBridge(
      await repo.session({ host_surface: 'pi', thread_id: 'chat' }),
      { input, output, notify() {} },
      options,
    );
  },
};

const onBranch = (branch) => (scene, file) =>
  scene.code.git('ls-tree -r --name-only --full-tree', branch(scene)).split('\n').includes(file);

/** The Goal's settings, and how to tell that a file has been delivered. */
export const DELIVERIES = {
  landing: { goal: { into: INTO }, finished: 'done', has: onBranch(() => INTO) },
  push: { goal: { done_when: 'pushed' }, finished: 'done', has: onBranch(() => 'main') },
  pull_request: {
    goal: { done_when: 'merged' },
    finished: 'in_review',
    has: onBranch(({ code }) => code.git('for-each-ref --format=%(refname) refs/heads/loopx/work/ship/a') || 'main'),
  },
  work_tree: {
    goal: { done_when: 'validated' },
    finished: 'done',
    has: ({ repo }, file) => repo.git('status --porcelain').split('\n').includes(`?? ${file}`),
  },
};

/** Has the agent do `steps` on the Todo `a`, one for each turn, and gives the scene afterwards. */
export async function play(way, delivery, { steps, todo, goal, checks, files, commands, turns = steps.length }) {
  const config = { checks: { test: { run: CHECK }, ...checks }, max_turns: turns, ...commands };
  const { world, repo, code } = fresh({ config, files });
  await repo.ok('init');
  const settings = { checks: ['test'], ...DELIVERIES[delivery].goal, ...goal };
  await repo.ok('goal apply', [planFile(repo, [{ id: 'a', ...todo }], settings)]);
  const surface = { kunluncode: 'kunluncode', bridge: 'pi --thread-id chat' }[way] ?? 'shell';
  if (way !== 'run') await repo.ok(`start-goal ${AGENT} --host-surface ${surface}`);
  const command = scripted(world, { a: steps.map((step) => step.replaceAll('$USERS_TREE', repo.dir)) });
  await WAYS[way]({ world, repo, command, turns });
  const scene = { world, repo, code };
  const shown = await repo.ok('todo show a');
  return {
    ...scene,
    todo: shown.todo,
    isFinished: shown.todo.state === DELIVERIES[delivery].finished,
    turns: calls(world).filter((work) => work === 'a').length,
    has: (file) => DELIVERIES[delivery].has(scene, file),
  };
}
