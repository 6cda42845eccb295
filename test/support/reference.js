import { ACCESS_FLAGS, flagName, GLOBAL_FLAGS } from '../../src/cli/command.ts';
import { commandsOf, NOUNS } from '../../src/cli/nouns.ts';

export const allCommands = async () => (await Promise.all(NOUNS.map(([noun]) => commandsOf(noun)))).flat();

const cell = (text) => text.replaceAll('|', '\\|');

const flagRows = (flags = {}) =>
  Object.entries(flags).map(([field, flag]) => {
    const typed = `--${flagName(field, flag)}${flag.value ? ` ${flag.value}` : ''}${flag.kind === 'list' ? '…' : ''}`;
    return `| \`${cell(typed)}\` | ${cell(flag.help)}${flag.required ? ' (required)' : ''} |`;
  });

const table = (rows) => (rows.length ? ['| | |\n|---|---|', ...rows, ''] : []);

function section({ name, summary, example, access, args = [], flags }) {
  const words = args.map(({ field, optional, rest }) =>
    optional ? ` [${field.toUpperCase()}${rest ? '…' : ''}]` : ` ${field.toUpperCase()}${rest ? '…' : ''}`,
  );
  const rows = [...args.map(({ field, help }) => `| \`${field.toUpperCase()}\` | ${cell(help)} |`), ...flagRows(flags)];
  const kind = { read: ' A read.', write: ' A write.', none: '' }[access];
  return [
    `## loopx ${name}${words.join('')}`,
    '',
    `${summary}.${kind}`,
    '',
    ...table(rows),
    '```text',
    example.split('\n\n')[0],
    '```',
    '',
  ];
}

/** docs/commands.md, from the declarations of the commands. */
export async function reference() {
  return [
    '# Commands',
    '',
    'Generated from the code by `npm run docs`. `git loopx` is the same as `loopx`.',
    '',
    'A flag marked … is repeated for each item. Long text can come from a file (`--body-file FILE`, or `--file FILE` for an argument) or from standard input (`-`). Put `--` before an argument that starts with a hyphen.',
    '',
    'Every command takes these. Reads also take `--offline`, and writes take `--op-id` and `--as-person`.',
    '',
    ...table([
      '| `-C DIR` | run as if started in that folder |',
      ...flagRows({ ...GLOBAL_FLAGS, ...ACCESS_FLAGS.read, ...ACCESS_FLAGS.write }),
    ]),
    ...(await allCommands()).flatMap(section),
  ].join('\n');
}
