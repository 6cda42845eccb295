// biome-ignore lint/style/noRestrictedImports: the system's own helper shows the notification
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { clip, oneLine, printable } from '../core/text.ts';
import type { Env } from './env.ts';
import { findOnPath, powerShellArguments } from './programs.ts';

/** Shows a notification, and says whether the desktop took it. */
export type DesktopNotifier = (title: string, text: string) => Promise<boolean>;

interface Desktop {
  program: string;
  isPresent(env: Env): boolean;
  /** The title and the text go in arguments or variables, and never into a script. */
  call(title: string, text: string): { args: string[]; env?: Env };
}

const TIMEOUT_MS = 10_000;

const APPLE_SCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** Windows shows a toast only for a registered application, so this one names PowerShell. */
const WINDOWS_SCRIPT = String.raw`
$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$lines.Item(0).InnerText = $env:LOOPX_TITLE
$lines.Item(1).InnerText = $env:LOOPX_TEXT
$application = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($application).Show([Windows.UI.Notifications.ToastNotification]::new($toast))`;

/** notify-send reads backslash escapes in the body, and the desktop then reads markup. */
const asPlainBody = (text: string) =>
  text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Somebody who has logged in over SSH does not see that machine's screen. */
const isLocal = (env: Env) => !env.SSH_CONNECTION;

const MACOS: Desktop = {
  program: 'osascript',
  isPresent: isLocal,
  call: (title, text) => ({ args: [...APPLE_SCRIPT.flatMap((line) => ['-e', line]), '--', title, text] }),
};

const WINDOWS: Desktop = {
  program: 'powershell.exe',
  isPresent: isLocal,
  call: (title, text) => ({ args: powerShellArguments(WINDOWS_SCRIPT), env: { LOOPX_TITLE: title, LOOPX_TEXT: text } }),
};

const FREEDESKTOP: Desktop = {
  program: 'notify-send',
  isPresent: ({ DBUS_SESSION_BUS_ADDRESS: bus, XDG_RUNTIME_DIR: folder }) =>
    !!bus || (!!folder && existsSync(join(folder, 'bus'))),
  call: (title, text) => ({ args: ['--app-name=loopx', '--', title, asPlainBody(text)] }),
};

/** The way to notify this machine's desktop, or nothing where it has none. */
export async function desktopNotifier(env: Env, platform = process.platform): Promise<DesktopNotifier | undefined> {
  const desktop = platform === 'darwin' ? MACOS : platform === 'win32' ? WINDOWS : FREEDESKTOP;
  const program = desktop.isPresent(env) && findOnPath(desktop.program, env);
  if (!program) return undefined;
  return (title, text) => {
    const call = desktop.call(oneLine(title, 200), clip(printable(text), 1000));
    const options = {
      env: { ...env, ...call.env },
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL' as const,
      windowsHide: true,
    };
    return new Promise((resolve) => execFile(program, call.args, options, (error) => resolve(!error)).stdin?.end());
  };
}
