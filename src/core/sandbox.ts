/** The sandbox's rules that need no machine: what may widen it. */

import { unique } from './model.ts';
import { shellWord } from './text.ts';

/** `agent` confines only the agent, and leaves checks, `setup`, `build` and hooks outside. */
export const SANDBOX_MODES = ['on', 'agent', 'off'] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

/** The git settings in which a clone remembers its mode, and each host, port or socket that it allows. */
export const MODE_SETTING = 'loopx.sandbox';
export const ALLOW_SETTING = 'loopx.allow';

/** What confined commands may use besides the usual. */
export interface Allowances {
  hosts: string[];
  ports: number[];
  sockets: string[];
  read: string[];
  write: string[];
}

export const joinAllowances = (...all: (Partial<Allowances> | undefined)[]): Allowances => ({
  hosts: unique(all.flatMap((each) => each?.hosts ?? [])),
  ports: unique(all.flatMap((each) => each?.ports ?? [])),
  sockets: unique(all.flatMap((each) => each?.sockets ?? [])),
  read: unique(all.flatMap((each) => each?.read ?? [])),
  write: unique(all.flatMap((each) => each?.write ?? [])),
});

/** Sorts the values of `ALLOW_SETTING`. A number is a port, a path is a socket, and anything else is a host. */
export const allowancesNamed = (names: string[]): Partial<Allowances> => ({
  hosts: names.filter((name) => !/^(\d+$|[/~])/.test(name)),
  ports: names.filter((name) => /^\d+$/.test(name)).map(Number),
  sockets: names.filter((name) => /^[/~]/.test(name)),
});

export const isLoopback = (host: string) => /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/i.test(host);

/** Inside, no process has the right to listen on a lower port, so none can be forwarded. */
export const isForwardable = (port: number) => port >= 1024 && port <= 65535;

export const portProblem = (port: number) =>
  isForwardable(port) ? undefined : `${port} is no port that can be forwarded. Those are from 1024 to 65535.`;

const HOST = /^(?<name>(?:\*\.[\w-]+\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(?<port>[1-9]\d{0,4}))?$/i;

/** Why a text cannot stand for a host that the sandbox allows. Nothing, if it can. */
export function hostProblem(text: string): string | undefined {
  const { name, port } = HOST.exec(text)?.groups ?? {};
  if (name && isLoopback(name)) return `"${text}" is this machine. Name the service's port under ports.`;
  if (name && Number(port ?? 1) <= 65535 && !/^\d+$/.test(name)) return undefined;
  return `"${text}" is no host. Write a name such as api.example.com, *.example.com or example.com:8443.`;
}

const PORT_IN_ERROR = /(?:localhost|127\.0\.0\.1|::1\]?):(\d+)|\bport[ =:]+(\d+)/gi;
const SOCKET_IN_ERROR = /\/(?:[\w.-]+\/)+(?:\.s\.PGSQL\.\d+|[\w.-]+\.sock)\b/g;

/** The ports and sockets that a failed command's output names. Any of them may be a service that it could not reach. */
export function servicesNamedIn(output: string): string[] {
  const ports = [...output.matchAll(PORT_IN_ERROR)].map(([, inAddress, named]) => Number(inAddress ?? named));
  return unique([...ports.filter(isForwardable).map(String), ...(output.match(SOCKET_IN_ERROR) ?? [])]);
}

export const allowCommand = (name: string) => `git config --add ${ALLOW_SETTING} ${shellWord(name)}`;
