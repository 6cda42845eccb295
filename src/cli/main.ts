import { chatRelayFolder, relayFolder } from '../app/session/relay.ts';
import type { SessionOptions } from '../app/session/session.ts';
import { kindOf } from '../core/error-codes.ts';
import { EXIT, LoopxError, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { printable, shellWord } from '../core/text.ts';
import { openSession } from '../open.ts';
import { toJson } from '../render/json.ts';
import { paintFor } from '../render/paint.ts';
import type { Invocation, Io } from './command.ts';
import { commandsOf, NOUNS } from './nouns.ts';
import { type Parsed, parse } from './parse.ts';

/** A result whose strings cannot steer a terminal. Most hold nothing that could, which one search of their JSON shows. */
function withPrintableStrings<T>(value: T): T {
  const json = JSON.stringify(value);
  if (printable(json) === json && !/\\[ubfr]/.test(json)) return value;
  return JSON.parse(json, (_, each) => (typeof each === 'string' ? printable(each) : each));
}

/** For a command line that could not be parsed. */
const asksForJson = (argv: string[]) =>
  /(^|\0)(--json|--format[\0=]json)(\0|$)/i.test(
    argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).join('\0'),
  );

/** Asks the person at the terminal about a refusal that their word lifts. Gives the options with which to try again. */
async function confirmation({ code, facts }: LoopxError, { io, options }: Invocation) {
  if (code === 'confirmation_required' && !options.as_person)
    return (await io.confirm?.(`Only a person may ${printable(String(facts.act))}. Go on?`)) && { as_person: true };
  if (code === 'repository_public' && facts.question && !options.agrees_to_public)
    return (await io.confirm?.(printable(String(facts.question)))) && { agrees_to_public: true };
  if (code !== 'credential_refused' || !facts.kind || options.not_secret) return undefined;
  const question = `The text seems to hold ${facts.kind}, and the state branch may be public. Is it no secret, and to be written as it is?`;
  return (await io.confirm?.(question)) && { not_secret: true };
}

/** Makes the call here, unless a runner holds the caller's turn and makes it for them. */
async function execute(parsed: Parsed, call: Invocation): Promise<{ result: object } | { text: string }> {
  const { command, input } = parsed;
  const relayed = async (folder: string) => (await import('./relayed.ts')).relayCommand(folder, parsed);
  const folder = command.access === 'none' ? undefined : relayFolder(call.options);
  if (folder) return relayed(folder);
  try {
    if (!('run' in command)) return { result: await command.runBare(input, call) };
    const session = await openSession(call.options);
    const ofChat = chatRelayFolder(session, command.name);
    return ofChat ? await relayed(ofChat) : { result: await command.run(session, input, call) };
  } catch (error) {
    const confirmed = error instanceof LoopxError && (await confirmation(error, call));
    if (!confirmed) throw error;
    return execute(parsed, { ...call, options: { ...call.options, ...confirmed } });
  }
}

function withNextCommand(thrown: unknown, typed: string | undefined, help: string): LoopxError {
  if (!(thrown instanceof LoopxError)) {
    return new LoopxError('internal', `This is a bug in loopx: ${redacted(messageOf(thrown))}`, {
      exit: EXIT.bug,
      next: [`LOOPX_DEBUG=1 ${typed ?? 'loopx …'}`],
    });
  }
  const again =
    thrown.code === 'confirmation_required'
      ? '--as-person'
      : thrown.exit === EXIT.unknown
        ? `--op-id ${thrown.facts.op_id}`
        : undefined;
  if (again && typed && thrown.next.length === 0)
    thrown.next.push(typed.includes(again) ? typed : typed.replace(/( -- .*)?$/s, (rest) => ` ${again}${rest}`));
  if (thrown.next.length === 0) thrown.next.push(help);
  return thrown;
}

function printError(error: LoopxError, io: Io, json: boolean) {
  const { recorded, ...shown } = error.toJSON() as ReturnType<LoopxError['toJSON']> & {
    recorded?: object;
    output?: string;
    log?: string;
  };
  if (json) return io.out(`${toJson({ ...recorded, ok: false, error: shown })}\n`);
  const paint = paintFor(io.env, io.terminal);
  const { message, next, output, log } = withPrintableStrings(shown);
  if (output) io.err(`${output.replace(/^/gm, '  | ')}\n`);
  const label = kindOf(error).stops === 'closing' ? paint.yellow('waiting:') : paint.red('error:');
  io.err(
    `${label} ${message}\n${log ? `  log: ${log}\n` : ''}${next.map((line) => `  ${paint.dim('next:')} ${line}\n`).join('')}`,
  );
}

/** Runs one command line, and returns its exit code. */
export async function main(argv: string[], io: Io): Promise<number> {
  let json = asksForJson(argv) || io.env.LOOPX_FORMAT === 'json';
  let help = 'loopx --help';
  const line = ['loopx', ...argv].map(shellWord).join(' ');
  const typed = line.length < 2000 ? redacted(line) : undefined;
  try {
    const parsed = await parse(argv, io);
    if (!parsed) return EXIT.ok;
    const { format, json: short, ...shared } = parsed.shared;
    json = !!short || (format ?? io.env.LOOPX_FORMAT) === 'json';
    help = `loopx ${parsed.command.name} --help`;
    const paint = paintFor(io.env, io.terminal);
    const options: SessionOptions = {
      ...shared,
      env: io.env,
      signal: io.signal,
      interactive: !!io.confirm,
      command: argv.includes('--') ? undefined : typed,
    };
    const program = { nouns: NOUNS, commandsOf, run: main };
    const reply = await execute(parsed, { io, json, paint, options, program });
    if ('text' in reply) {
      io.out(`${json ? toJson({ ok: true, message: reply.text }) : printable(reply.text)}\n`);
      return EXIT.ok;
    }
    const result: { warnings?: string[] } = reply.result;
    const output = json ? toJson({ ok: true, ...result }) : parsed.command.text(withPrintableStrings(result), paint);
    if (output) io.out(`${output}\n`);
    if (!json) for (const warning of result.warnings ?? []) io.err(`${paint.yellow('note:')} ${printable(warning)}\n`);
    return parsed.command.exit?.(result, parsed.input) ?? EXIT.ok;
  } catch (thrown) {
    if (io.env.LOOPX_DEBUG && thrown instanceof Error) io.err(`${redacted(thrown.stack ?? '')}\n`);
    const error = withNextCommand(thrown, typed, help);
    printError(error, io, json);
    return error.exit;
  }
}
