import { ACCESS_FLAGS, flagName, GLOBAL_FLAGS } from '../../src/cli/command.ts';
import { commandsOf, NOUNS } from '../../src/cli/nouns.ts';

export const allCommands = async () => (await Promise.all(NOUNS.map(([noun]) => commandsOf(noun)))).flat();

/** The nouns whose commands differ only in their last word, and what they do. */
const FAMILIES = {
  import:
    "Bring in [another tool's items](import-export.md#import), in one commit. --goal-id names or creates the Goal.",
  completion: 'Print the script for [tab completion](guide.md#tab-completion). Only that script passes WORDS.',
};

const nounOf = ({ name }) => name.split(' ')[0];

const cell = (text) => text.replaceAll('|', '\\|');

const flagRows = (flags = {}) =>
  Object.entries(flags).map(([field, flag]) => {
    const typed = `--${flagName(field, flag)}${flag.value ? ` ${flag.value}` : ''}${flag.kind === 'list' ? '…' : ''}`;
    return `| \`${cell(typed)}\` | ${cell(flag.help)}${flag.required ? ' (required)' : ''} |`;
  });

const table = (rows) => (rows.length ? ['| | |\n|---|---|', ...rows, ''] : []);

/** The flags that a command shares with an earlier one, such as `todo edit` with `todo add`. */
function sharedFlags(command, earlier) {
  const own = flagRows(command.flags);
  return earlier
    .map(({ name, flags }) => ({ name, rows: flagRows(flags).filter((row) => own.includes(row)) }))
    .find(({ name, rows }) => rows.length > (nounOf({ name }) === nounOf(command) ? 1 : 3));
}

const usage = ({ args = [] }) =>
  args
    .map(({ field, optional, rest }) => {
      const word = `${field.toUpperCase()}${rest ? '…' : ''}`;
      return optional ? ` [${word}]` : ` ${word}`;
    })
    .join('');

const ACCESS = { read: ' A read.', write: ' A write.', none: '' };

function section(command, earlier) {
  const { name, summary, access, args = [], flags } = command;
  const shared = sharedFlags(command, earlier);
  const sharedNames = shared?.rows.map((row) => `\`${row.match(/--[\w-]+/)}\``).join(', ');
  // Help such as "the Todo" says no more than the heading.
  const explained = args.filter(({ help }) => !/^the \w+$/.test(help));
  const rows = [
    ...explained.map(({ field, help }) => `| \`${field.toUpperCase()}\` | ${cell(help)} |`),
    ...flagRows(flags).filter((row) => !shared?.rows.includes(row)),
  ];
  return [
    `## loopx ${name}${usage(command)}`,
    '',
    `${summary}.${ACCESS[access]}${shared ? ` Like \`${shared.name}\`, it takes ${sharedNames}.` : ''}`,
    '',
    ...table(rows),
  ];
}

/** One section for commands that differ only in their last word. */
function familySection(noun, commands) {
  const [first] = commands;
  const lastWords = commands.map(({ name }) => name.split(' ')[1]);
  return [
    `## loopx ${noun} ${lastWords.join('|')}${usage(first)}`,
    '',
    `${FAMILIES[noun]}${ACCESS[first.access]}`,
    '',
    ...table(flagRows(first.flags)),
  ];
}

function sectionsOf(command, index, commands) {
  const noun = nounOf(command);
  if (!FAMILIES[noun]) return section(command, commands.slice(0, index));
  const family = commands.filter((each) => nounOf(each) === noun);
  return command === family[0] ? familySection(noun, family) : [];
}

/** docs/commands.md, from the declarations of the commands. */
export async function reference() {
  return [
    '# Commands',
    '',
    'Generated from the code by `npm run docs`. `git loopx` is the same as `loopx`, and every command shows an example under `--help`.',
    '',
    'A flag marked … is repeated for each item. Long text can come from a file (`--body-file FILE`, or `--file FILE` for an argument) or from standard input (`-`). Put `--` before an argument that starts with a hyphen.',
    '',
    'Every command takes these. Reads also take `--offline`, and writes take `--op-id` and `--as-person`.',
    '',
    ...table([
      '| `-C DIR` | run as if started in that folder |',
      ...flagRows({ ...GLOBAL_FLAGS, ...ACCESS_FLAGS.read, ...ACCESS_FLAGS.write }),
    ]),
    ...(await allCommands()).flatMap(sectionsOf),
  ].join('\n');
}
