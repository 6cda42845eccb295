import { describe, expect, test } from 'vitest';
import { main } from '../src/cli/main.ts';
import { after } from '../src/core/time.ts';
import { EXAMPLE, project } from './support/world.js';

describe('the command line', () => {
  test('a whole exchange reads as it did', async () => {
    const { repo, world } = await project({ plan: null });
    world.setTime('2027-01-08T09:00Z');

    repo.commit({ 'plan.yaml': EXAMPLE });
    const lines = [
      'status',
      'goal apply plan.yaml',
      'turn start',
      'start-goal --host-surface shell --agent-id one --bind-worktree',
      'turn start',
      'turn finish --done --summary "JSON is opt-in"',
      'todo claim c',
      'todo show a',
      'todo list',
      'gate show g',
      'gate answer g code',
      'status',
      'goal close',
      'todo lst',
      'todo add X --prio 1',
      'todo done b',
    ];
    let transcript = '';
    for (const line of lines) {
      world.advance({ minutes: 5 });
      const { exit, out, err } = await repo.text(line);
      transcript += `$ loopx ${line}\n${out}${err}${exit ? `[exit ${exit}]\n` : ''}\n`;
    }
    await expect(transcript.replace(/turn-\w+/g, 'turn-ID')).toMatchFileSnapshot('fixtures/exchange.txt');
  });

  test('a usage error is one JSON object too, wherever the flag stands', async () => {
    const { repo } = await project();
    for (const line of [
      'statsu --json',
      '--format json todo',
      'todo add X --priority high --format=json',
      'gate open --json',
    ]) {
      const { exit, out, err } = await repo.text(line);
      expect([exit, err, JSON.parse(out)]).toMatchObject([
        2,
        '',
        { ok: false, error: { code: 'usage', next: [expect.stringContaining('--help')] } },
      ]);
    }
    expect((await repo.text('statsu')).err).toContain('Did you mean status?');
  });

  test('colour is for a terminal without NO_COLOR', async () => {
    const { repo } = await project();
    const coloured = async (terminal, env) => {
      const parts = [];
      await main(['status'], {
        cwd: repo.dir,
        env: { ...repo.env, ...env },
        terminal,
        out: (text) => parts.push(text),
        err() {},
      });
      return parts.join('').includes('\x1b[');
    };
    expect([await coloured(true), await coloured(true, { NO_COLOR: '1' }), await coloured(false)]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('the built command takes -C, text from a file or standard input, and writes long output whole', async () => {
    const { repo, world } = await project({
      plan: {
        goal: { id: 'g1', objective: 'x' },
        todos: Array.from({ length: 2000 }, (_, n) => ({ id: `t${n}`, title: 'Work' })),
      },
    });
    repo.write({ 'body.txt': '\ufeffLine one\r\nLine two\r\n' });
    const run = (args, input) =>
      world.home.spawn(['-C', repo.dir, ...args, '--json'], { input }).done.then(({ out }) => JSON.parse(out));
    expect((await run(['todo', 'edit', 't1', '--body-file', 'body.txt'])).todo.body).toBe('Line one\nLine two');
    expect((await run(['todo', 'note', 't1', '-'], 'From a pipe\n')).todo.notes[0].text).toBe('From a pipe');
    expect((await run(['todo', 'list'])).todos).toHaveLength(2000);
    const cut = repo.spawn('todo list --json');
    cut.stdout.destroy();
    expect(await cut.done).toMatchObject({ exit: 0, err: '' });
  });

  test('the log filters by Goal, Todo, agent and time', async () => {
    const { repo, world } = await project();
    world.advance({ hours: 24 });
    const anHourLater = after(world.env.LOOPX_NOW, 3_600_000);
    const one = await repo.lane('one');
    await one.turn();
    world.advance({ hours: 5 });
    await repo.ok('todo note b Later');
    await repo.ok('goal apply', repo.plan({ goal: { id: 'other', objective: 'x' } }));
    const commands = async (flags) => (await repo.ok('log', flags)).entries.map(({ command }) => command);
    expect(await commands('--goal-id ship --todo a')).toEqual(['turn finish', 'turn start', 'goal apply']);
    expect(await commands('--agent ONE')).toEqual(['turn finish', 'turn start', 'start-goal']);
    expect(await commands('--since 2h --goal-id ship')).toEqual(['todo note']);
    expect(await commands(`--until ${anHourLater} --limit 1`)).toEqual(['turn finish']);
  });
});
