/** Works out what an ACP tool call asks for. The protocol leaves a call's input to each agent. */
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { shellWord } from '../../../core/text.ts';
import type { PermissionRequest } from '../permissions.ts';
import { parseShell } from '../shell.ts';

const FILE_KINDS = ['read', 'edit', 'delete', 'move', 'search'];

interface Extras {
  claudeCode?: { toolName?: string };
  'gemini-cli'?: { mcp?: { server_name?: string } };
  is_mcp_tool_call?: boolean;
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';
const inputOf = (call: ToolCallUpdate) => (call.rawInput ?? {}) as Record<string, unknown>;

/** The MCP server whose tool is called, as each agent names it. */
function serverOf(call: ToolCallUpdate): unknown {
  const extras: Extras = call._meta ?? {};
  // OpenCode and Copilot CLI name it only in the title.
  if (call.kind === 'other' && /^loopx[_-]\w+$/.test(call.title ?? '')) return 'loopx';
  if (extras.is_mcp_tool_call) return inputOf(call).server;
  return (
    extras['gemini-cli']?.mcp?.server_name ?? /^mcp__(.+)__/.exec(call.name ?? extras.claudeCode?.toolName ?? '')?.[1]
  );
}

/** The shell line of a call. Gemini CLI gives it only as the title, and Codex may wrap it in `bash -lc`. */
function commandOf(call: ToolCallUpdate): string {
  const { command = call.title } = inputOf(call);
  const line = Array.isArray(command) ? command.map(String).map(shellWord).join(' ') : String(command ?? '');
  const [only, ...others] = parseShell(line) ?? [];
  const [shell = '', flag = '', script, ...rest] = only?.words ?? [];
  const isWrapped = /^(\/usr)?(\/bin\/)?(ba|z)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return isWrapped && script && others.length + rest.length === 0 && !only?.files.length ? script : line;
}

export function requestOf(call: ToolCallUpdate): PermissionRequest {
  const input = inputOf(call);
  const server = serverOf(call);
  if (isText(server)) return { kind: 'tool', server };
  if (call.kind === 'execute')
    return { kind: 'command', command: commandOf(call), cwd: [input.cwd, input.workdir].find(isText) };
  const paths = [
    ...(call.locations ?? []).map(({ path }) => path),
    ...(call.content ?? []).map((part) => part.type === 'diff' && part.path),
    ...[input.file_path, input.filePath, input.filepath, input.path],
  ].filter(isText);
  // OpenCode's request for a folder outside the work tree has no kind of its own.
  const isAboutFiles = FILE_KINDS.includes(call.kind ?? '') || isText(input.parentDir);
  return isAboutFiles ? { kind: 'files', paths: [...new Set(paths)] } : { kind: 'other' };
}

export function describeRequest(request: PermissionRequest, call: ToolCallUpdate): string {
  if (request.kind === 'command') return `execute: ${request.command}`;
  if (request.kind === 'files' && request.paths.length) return `${call.kind}: ${request.paths.join(', ')}`;
  return call.title ?? call.name ?? 'a tool';
}
