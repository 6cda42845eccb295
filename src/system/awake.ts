// biome-ignore lint/style/noRestrictedImports: the system's own helper keeps the machine awake
import { spawn } from 'node:child_process';
import type { Env } from './env.ts';
import { findOnPath, powerShellArguments } from './programs.ts';

/** 2147483649 is ES_CONTINUOUS with ES_SYSTEM_REQUIRED: the system stays up, and the screen may go dark. */
const WINDOWS_SCRIPT = `
$signature = '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'
(Add-Type -MemberDefinition $signature -Name Power -Namespace Loopx -PassThru)::SetThreadExecutionState(2147483649)
[Console]::In.ReadToEnd()`;

/** Each of these holds off sleep until its input ends, which also happens when this process is killed. */
const KEEPERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=idle:sleep', '--who=loopx', '--why=Agents are working', 'cat'],
  win32: ['powershell.exe', ...powerShellArguments(WINDOWS_SCRIPT)],
};

/** Keeps the machine from sleeping, where it has a program for that, until the returned function is called. */
export function keepAwake(env: Env, platform = process.platform): () => void {
  const [name, ...args] = KEEPERS[platform] ?? [];
  const program = name && findOnPath(name, env);
  if (!program) return () => undefined;
  // Detached, it has no terminal on which to ask for a password. PowerShell does not run without a console.
  const detached = platform !== 'win32';
  const child = spawn(program, args, {
    env,
    cwd: '/',
    stdio: ['pipe', 'ignore', 'ignore'],
    detached,
    windowsHide: true,
  });
  child.on('error', () => undefined).unref();
  return () => void child.stdin?.destroy();
}
