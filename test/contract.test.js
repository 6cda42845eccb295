import { readFileSync, writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { flagName } from '../src/cli/command.ts';
import * as library from '../src/index.ts';
import { allCommands } from './support/reference.js';
import { BIN, project, world } from './support/world.js';

const FILE = 'test/fixtures/contract.json';

/** `current` maps each name to its parts. Every pinned part must still be there. */
function expectKept(group, current) {
  const contract = JSON.parse(readFileSync(FILE, 'utf8'));
  const parts = (from, name) => from[name]?.split(' ') ?? [];
  if (process.env.LOOPX_PIN) {
    contract[group] ??= {};
    for (const [name, now] of Object.entries(current))
      contract[group][name] = [...new Set([...parts(contract[group], name), ...now])].sort().join(' ');
    writeFileSync(FILE, `${JSON.stringify(contract, null, 2)}\n`);
  }
  const lost = Object.keys(contract[group]).flatMap((name) =>
    parts(contract[group], name).flatMap((part) => (current[name]?.includes(part) ? [] : `${name}: ${part}`)),
  );
  expect(lost).toEqual([]);
}

const shapeOf = (value, path = '') => {
  if (Array.isArray(value)) return [`${path}[]`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  if (typeof value !== 'object' || value === null) return [`${path}:${value === null ? 'null' : typeof value}`];
  return Object.entries(value).flatMap(([key, field]) => shapeOf(field, path ? `${path}.${key}` : key));
};

test('exports, commands, flags and the inputs of the Action stay', async () => {
  const commands = (await allCommands()).map(({ name, access, args = [], flags = {} }) => [
    name,
    [
      access,
      ...args.map(({ field }, index) => `${index}:${field}`),
      ...Object.entries(flags).map(([field, flag]) => `--${flagName(field, flag)}:${flag.kind}`),
    ],
  ]);
  expectKept('commands', Object.fromEntries(commands));
  expectKept('names', {
    exports: Object.keys(library),
    'action inputs': Object.keys(parse(readFileSync('action.yml', 'utf8')).inputs),
  });
});

test('the MCP tools and their inputs stay', async () => {
  const { root, env } = world();
  const client = new Client({ name: 'contract', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], cwd: root, env }));
  const { tools } = await client.listTools().finally(() => client.close());
  expectKept(
    'mcp',
    Object.fromEntries(
      tools.map(({ name, inputSchema }) => [name, ['tool', ...Object.keys(inputSchema.properties ?? {})]]),
    ),
  );
});

test('JSON fields and exit codes stay', async () => {
  const { repo } = await project({ remote: true });
  const lines = [
    'init',
    'start-goal',
    'start-goal --host-surface shell --agent-id one --bind-worktree',
    'agent vision --role Build',
    'quota should-run',
    'todo claim a',
    'turn start',
    'todo list',
    'agent list',
    'evidence run test --todo a',
    'turn finish --summary Built --done',
    'todo add Docs --id e',
    'todo note e Later',
    'todo show e',
    'effect declare release:v1 --todo e',
    'monitor add release:v1 --id m',
    'monitor list',
    'monitor poll',
    'todo drop e --as-person',
    'todo done b --summary Tested',
    'status',
    'quota should-run --exit-code',
    'turn start --resume',
    'gate open Why? --kind user_action',
    'gate answer g code --note Short --as-person',
    'gate list',
    'evidence list',
    'quota show',
    'goal list',
    'goal show',
    'goal close',
    'goal report',
    'proposal list',
    'host list',
    'log',
    'verify',
    'todo show nothing',
  ];
  const shapes = {};
  for (const line of lines) {
    const { exit, ...answer } = await repo.run(line);
    shapes[line] = [`exit:${exit}`, ...(answer.error ? [`code:${answer.error.code}`] : []), ...shapeOf(answer)];
  }
  expectKept('json', shapes);
});
