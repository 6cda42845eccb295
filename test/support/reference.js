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

/** The flags that a command shares with an earlier one of its noun, such as `edit` with `add`. */
function sharedFlags(command, earlier) {
  const nounOf = ({ name }) => name.split(' ')[0];
  const own = flagRows(command.flags);
  return earlier
    .filter((each) => nounOf(each) === nounOf(command))
    .map(({ name, flags }) => ({ name, rows: flagRows(flags).filter((row) => own.includes(row)) }))
    .find(({ rows }) => rows.length > 1);
}

function section(command, index, commands) {
  const { name, summary, example, access, args = [], flags } = command;
  const words = args.map(({ field, optional, rest }) =>
    optional ? ` [${field.toUpperCase()}${rest ? '…' : ''}]` : ` ${field.toUpperCase()}${rest ? '…' : ''}`,
  );
  const shared = sharedFlags(command, commands.slice(0, index));
  const sharedNames = shared?.rows.map((row) => `\`${row.match(/--[\w-]+/)}\``).join(', ');
  // Help such as "the Todo" says no more than the heading.
  const explained = args.filter(({ help }) => !/^the \w+$/.test(help));
  const rows = [
    ...explained.map(({ field, help }) => `| \`${field.toUpperCase()}\` | ${cell(help)} |`),
    ...flagRows(flags).filter((row) => !shared?.rows.includes(row)),
  ];
  const kind = { read: ' A read.', write: ' A write.', none: '' }[access];
  const [shown] = example.split('\n\n');
  return [
    `## loopx ${name}${words.join('')}`,
    '',
    `${summary}.${kind}${shared ? ` Like \`${shared.name}\`, it takes ${sharedNames}.` : ''}`,
    '',
    ...table(rows),
    ...(shown === `loopx ${name}` ? [] : ['```text', shown, '```', '']),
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
