import { invalid } from '../core/errors.ts';
import type { Host } from './host.ts';
import { claudeCode } from './surfaces/claude-code.ts';
import { codexApp, codexAppSsh, codexCliTui } from './surfaces/codex.ts';
import { copilotCli } from './surfaces/copilot.ts';
import { deepseekHarness } from './surfaces/deepseek-harness.ts';
import { geminiCli } from './surfaces/gemini.ts';
import { kunluncode } from './surfaces/kunluncode.ts';
import { opencode, opencode2 } from './surfaces/opencode.ts';
import { pi } from './surfaces/pi.ts';
import { shell } from './surfaces/shell.ts';

export const HOSTS: readonly Host[] = [
  claudeCode,
  codexCliTui,
  codexApp,
  codexAppSsh,
  geminiCli,
  copilotCli,
  opencode,
  opencode2,
  pi,
  deepseekHarness,
  kunluncode,
  shell,
];

/** The host with this surface id, in any letter case. */
export function hostOf(typed: string): Host {
  const id = typed.trim().toLowerCase();
  const host = HOSTS.find((each) => each.id === (id === 'other-agent' ? 'shell' : id));
  if (host) return host;
  const known = HOSTS.map((each) => each.id).join(', ');
  throw invalid(
    'unknown_host',
    `There is no host ${JSON.stringify(typed)}. The hosts are ${known}.`,
    'loopx host list',
  );
}
