import { resolve } from 'node:path';
import { Command as Commander, CommanderError, InvalidArgumentError, Option } from 'commander';
import { invalid } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { VERSION } from '../generated/version.ts';
import { readUserFile } from '../system/user-file.ts';
import { ACCESS_FLAGS, type Command, type Flag, flagName, GLOBAL_FLAGS, type Io } from './command.ts';
import { commandsOf, NOUN_GROUPS } from './nouns.ts';

type Values = Record<string, unknown>;

export interface Parsed {
  command: Command;
  input: Values;
  /** The flags that every command shares, with `cwd`. */
  shared: Values & { cwd: string };
}

function flagValue(flag: Flag, typed: string, earlier: unknown) {
  if (flag.kind === 'list') return [...((earlier as string[]) ?? []), typed];
  if (flag.kind === 'number') {
    if (!/^#?\d{1,9}$/.test(typed.trim())) throw new InvalidArgumentError('It must be a whole number.');
    return Number(typed.trim().replace('#', ''));
  }
  if (flag.kind === 'dollars') {
    if (flag.choices?.includes(typed.trim().toLowerCase())) return typed.trim().toLowerCase();
    const amount = /^\$?(\d{1,7}(?:\.\d*)?|\.\d+)$/.exec(typed.trim())?.[1];
    if (!amount) throw new InvalidArgumentError('It must be an amount of US dollars, such as 20 or 7.50.');
    return Number(amount);
  }
  const choice = flag.choices?.find(
    (each) => each.replaceAll('-', '_') === typed.trim().toLowerCase().replaceAll('-', '_'),
  );
  if (flag.choices && !choice) throw new InvalidArgumentError(`It must be one of ${flag.choices.join(', ')}.`);
  return choice ?? typed;
}

/** Adds flags that store what is typed in `into`, by field. */
function addFlags(
  target: Commander,
  flags: Record<string, Flag | undefined>,
  into: Values,
  { group = 'Options:', hidden = false } = {},
) {
  const add = (name: string, flag: Flag, field: string, hide: boolean) => {
    const help = `${flag.help}${flag.kind === 'list' ? ' (repeatable)' : ''}${flag.required ? ' (required)' : ''}`;
    const short = flag.short ? `-${flag.short}, ` : '';
    const option = new Option(`${short}--${name}${flag.value ? ` <${flag.value}>` : ''}`, help)
      .hideHelp(hidden || hide)
      .helpGroup(group);
    if (flag.kind === 'switch') target.on(`option:${name}`, () => Object.assign(into, { [field]: true }));
    else option.argParser((typed) => Object.assign(into, { [field]: flagValue(flag, typed, into[field]) }));
    target.addOption(option);
  };
  for (const [field, flag] of Object.entries(flags)) {
    if (!flag) continue;
    const name = flagName(field, flag);
    add(name, flag, field, false);
    if (flag.kind === 'text') add(`${name}-file`, { kind: 'value', value: 'FILE', help: '' }, `${field}:file`, true);
  }
}

/** No option has a space in its name, so "--format should be json" is text, and not an unknown option. */
function takeSentenceAsText(target: Commander) {
  const parseOptions = target.parseOptions.bind(target);
  target.parseOptions = (words) => {
    const { operands, unknown } = parseOptions(words);
    const isSentence = unknown.length === 1 && /^-[^\s=]*\s/.test(unknown[0] ?? '');
    return isSentence ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown };
  };
}

function describe(target: Commander, command: Command, input: Values, shared: Values) {
  const long = Object.entries(command.flags ?? {}).flatMap(([field, flag]) =>
    flag?.kind === 'text' ? `--${flagName(field, flag)}-file FILE` : [],
  );
  for (const { field, help, optional, text, rest } of command.args ?? []) {
    const name = `${field.toUpperCase()}${rest ? '...' : ''}`;
    target.argument(optional || text ? `[${name}]` : `<${name}>`, help);
    if (text)
      addFlags(
        target,
        {
          [`${field}:file`]: {
            kind: 'value',
            value: 'FILE',
            name: 'file',
            help: `read ${name} from a file; - is standard input`,
          },
        },
        input,
      );
  }
  if (command.args?.at(-1)?.text) takeSentenceAsText(target);
  addFlags(target, command.flags ?? {}, input);
  const others = Object.fromEntries(Object.entries(GLOBAL_FLAGS).filter(([field]) => !command.flags?.[field]));
  addShared(target, { ...others, ...ACCESS_FLAGS[command.access] }, shared);
  const files = long.length
    ? `\nLong text can come from a file, or from standard input as -: ${long.join(', ')}\n`
    : '';
  target
    .description(command.summary)
    .addHelpText('after', `${files}\nExample:\n  ${command.example.replaceAll('\n', '\n  ')}`);
}

function addShared(target: Commander, flags: Record<string, Flag>, shared: Values, hidden = false) {
  const group = 'Shared options:';
  const folder = new Option('-C <DIR>', 'run as if started in that folder').helpGroup(group).hideHelp(hidden);
  target.addOption(folder.argParser((dir) => Object.assign(shared, { cwd: resolve(shared.cwd as string, dir) })));
  addFlags(target, flags, shared, { group, hidden });
}

/** The arguments of a command whose last one is all that follows `--`. Loose words before that are a mistake. */
function splitAtDashes({ name, args = [] }: Command, operands: string[], argv: string[]): unknown[] {
  const count = argv.includes('--') ? argv.length - argv.indexOf('--') - 1 : 0;
  const before = operands.slice(0, operands.length - count);
  if (before.length >= args.length)
    throw invalid(
      'usage',
      `${args[0]?.field.toUpperCase()} must be one argument, so put it in quotes. A command goes after --.`,
      `loopx ${name} ${shellWord(before.join(' '))}`,
    );
  return [...args.slice(0, -1).map((_, index) => before[index]), operands.slice(before.length)];
}

/** Fills in text from files and standard input, and makes sure that nothing required is missing. */
function fillInAndCheckInput({ command, input, shared }: Parsed, words: unknown[]) {
  const usage = (what: string) =>
    invalid(
      'usage',
      `${what} is missing. For example: ${command.example.split('\n')[0]}`,
      `loopx ${command.name} --help`,
    );
  const readLong = (field: string) => {
    const file = input[field] === '-' ? '-' : (input[`${field}:file`] as string | undefined);
    delete input[`${field}:file`];
    if (file !== undefined)
      input[field] = file === '-' ? readUserFile(0, 'standard input') : readUserFile(resolve(shared.cwd, file), file);
  };
  for (const [index, { field, optional, text }] of (command.args ?? []).entries()) {
    if (words[index] !== undefined) input[field] = words[index];
    if (text) readLong(field);
    if (!optional && input[field] === undefined) throw usage(field.toUpperCase());
  }
  for (const [field, flag] of Object.entries(command.flags ?? {})) {
    if (flag?.kind === 'text') readLong(field);
    if (flag?.required && input[field] === undefined) throw usage(`--${flagName(field, flag)}`);
  }
}

/** The commands that were not typed are needed only for a help page, and to suggest one after a typing mistake. */
function typedCommandOrAll<T extends { name: string }>(commands: T[], typed: string | undefined): T[] {
  const match = commands.find(({ name }) => name === typed);
  return match ? [match] : commands;
}

/** Reads a command line. Only the noun that was typed is loaded. Returns nothing once help or the version is printed. */
export async function parse(argv: string[], io: Io): Promise<Parsed | undefined> {
  const shared = { cwd: io.cwd };
  const everyShared = { ...GLOBAL_FLAGS, ...ACCESS_FLAGS.read, ...ACCESS_FLAGS.write };
  let parsed: Parsed | undefined;
  let reached = 'loopx';
  let help = '';
  const program = new Commander('loopx')
    .description('A control plane for AI-agent work that outlives one conversation.')
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .helpCommand(false)
    .configureOutput({
      writeOut: io.out,
      writeErr: (text) => (help += text),
      outputError: () => undefined,
      getOutHelpWidth: () => 100,
      getOutHasColors: () => false,
    })
    .addHelpText(
      'after',
      '\nExample:\n  loopx run "Add --format json, with tests" --with claude -j 4\n\nEvery command has --help, with an example.',
    );
  addShared(program, everyShared, shared, true);
  const nouns = Object.entries(NOUN_GROUPS).flatMap(([heading, group]) =>
    Object.entries(group).map(([name, summary]) => ({ name, summary, heading })),
  );
  for (const { name, summary, heading } of typedCommandOrAll(nouns, argv[0]))
    program.command(name).description(summary).helpGroup(heading);
  program.hook('preSubcommand', async (_, noun) => {
    reached = `loopx ${noun.name()}`;
    const commands = await commandsOf(noun.name());
    const verbs = commands.filter(({ name }) => name !== noun.name());
    if (verbs.length)
      addShared(
        noun.addHelpText('after', `\nExample:\n  ${verbs[0]?.example.split('\n')[0]}`),
        everyShared,
        shared,
        true,
      );
    noun.hook('preSubcommand', (_, verb) => {
      reached += ` ${verb.name()}`;
    });
    for (const command of typedCommandOrAll(commands, argv.slice(0, 2).join(' '))) {
      const target = verbs.length ? noun.command(command.name.slice(noun.name().length + 1)) : noun;
      const input = {};
      describe(target, command, input, shared);
      target.action(() => {
        parsed = { command, input, shared };
        const splits = command.args?.at(-1)?.afterDashes;
        fillInAndCheckInput(parsed, splits ? splitAtDashes(command, target.args, argv) : target.processedArgs);
      });
    }
  });
  try {
    const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : argv;
    await program.parseAsync(words.length ? words : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const message =
      error.code === 'commander.help'
        ? `A command is missing.\n\n${help.trimEnd()}`
        : error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    throw invalid('usage', message, `${reached} --help`);
  }
  return parsed;
}
