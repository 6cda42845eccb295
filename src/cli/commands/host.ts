import type { HookEvent } from '../../app/host/hook.ts';
import type { InstallInput, UninstallInput } from '../../app/host/install.ts';
import { EXIT, LoopxError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { BOOTSTRAP_HOSTS } from '../../generated/host-table.ts';
import { openSession } from '../../open.ts';
import { readUserFile } from '../../system/user-file.ts';
import { command, toggle, value } from '../command.ts';
import { filesText, hostsText, stepsText } from '../views/hosts.ts';

const install = () => import('../../app/host/install.ts');
const hosts = { field: 'hosts', help: 'host surfaces, as in `loopx host list`', rest: true } as const;
const WHERE = {
  user: toggle('in your home folder, for every project, instead of this project'),
  dry_run: toggle('name the files, and write none'),
};

/** For the commands that have an answer even where loopx is not in use. */
const unlessRefused = (error: unknown) => (error instanceof LoopxError ? undefined : Promise.reject(error));

/** A hook must not disturb its host, so input that cannot be read counts as none. */
function hookEvent(): HookEvent {
  try {
    return JSON.parse(readUserFile(0, "the hook's input")) ?? {};
  } catch {
    return {};
  }
}

export default [
  command({
    name: 'host list',
    summary: 'List the agent hosts, what each can do and how it was tested',
    example: 'loopx host list',
    access: 'none',
    runBare: async (_input: object, { options }) =>
      (await install()).listHosts(await openSession(options).catch(unlessRefused)),
    text: hostsText,
  }),
  command({
    name: 'host install',
    summary: "Write a host's skill and MCP entry, keeping what its files already hold",
    example: 'loopx host install claude-code --loop',
    access: 'none',
    args: [hosts],
    flags: {
      loop: toggle('also the loop that keeps a session going'),
      hooks: toggle('also a hook that repeats the open packet after a compaction'),
      force: toggle("edit a host's existing files though its program is not on PATH"),
      ...WHERE,
    },
    run: async (session, input: InstallInput) => (await install()).installHost(session, input),
    text: (result) => filesText(result) + stepsText(result.steps),
  }),
  command({
    name: 'host uninstall',
    summary: 'Remove exactly what `host install` added',
    example: 'loopx host uninstall claude-code',
    access: 'none',
    args: [hosts],
    flags: WHERE,
    run: async (session, input: UninstallInput) => (await install()).uninstallHost(session, input),
    text: filesText,
  }),
  command({
    name: 'host bootstrap',
    summary: 'Print the text that starts a Codex /goal or heartbeat',
    example: 'loopx host bootstrap codex-cli-tui --agent-id builder',
    access: 'none',
    args: [{ field: 'host', help: `one of ${BOOTSTRAP_HOSTS.join(', ')}` }],
    run: async (session, input: { host: string }) =>
      (await import('../../app/host/bootstrap.ts')).bootstrapHost(session, input),
    text: ({ text }) => text,
  }),
  command({
    name: 'host ack',
    summary: "Record the RRULE that was read back from the host's heartbeat. It spends nothing",
    example: "loopx host ack --agent-id builder --rrule 'FREQ=MINUTELY;INTERVAL=5'",
    access: 'write',
    flags: { rrule: value('RRULE', 'the rule as the host now has it', { required: true }) },
    run: async (session, input: { rrule: string }) =>
      (await import('../../app/host/cadence.ts')).ackHost(session, input),
    text: ({ cadence, cadence_status, scheduler }) =>
      cadence_status === 'unconfirmed'
        ? `The cadence is unconfirmed: the host has ${cadence?.rrule}, and should have ${scheduler.rrule}.`
        : `The cadence is ${cadence_status ?? 'recorded, but the heartbeat should stop'}: ${cadence?.rrule}`,
  }),
  command({
    name: 'host packet',
    summary: "Print the packet of this thread's open turn, or nothing. It starts no turn; hooks run it",
    example: 'loopx host packet --agent-id builder',
    access: 'none',
    flags: { hook: toggle("take the thread from the hook's JSON on standard input") },
    async runBare({ hook }: { hook?: boolean }, { options }) {
      const event = hook ? hookEvent() : {};
      const { packetForHook } = await import('../../app/host/hook.ts');
      const opened = openSession({ ...options, thread_id: event.session_id ?? options.thread_id, offline: true });
      return { packet: await opened.then((session) => packetForHook(session, event)).catch(unlessRefused) };
    },
    text: ({ packet }) => packet ?? '',
  }),
  command({
    name: 'host bridge',
    summary:
      "Run the loop for a host's plugin, over standard input and output. `host install --loop` writes the plugin",
    example: 'loopx host bridge --host-surface pi --thread-id SESSION',
    access: 'none',
    async run(session, _input: object, { io }) {
      io.holdExit?.();
      const notify = (line: string) => io.err(`${oneLine(line, 300)}\n`);
      const { runBridge } = await import('../../engine/loop/bridge.ts');
      return runBridge(session, { input: process.stdin, output: process.stdout, notify });
    },
    text: () => '',
    exit: ({ stopped }) => (stopped === 'unbound' ? EXIT.idle : EXIT.ok),
  }),
];
