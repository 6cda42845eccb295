/** The two ways out of a sandbox: a proxy that judges each host, and ports that are forwarded to this machine. */

import { lookup as usualLookup } from 'node:dns';
import { once } from 'node:events';
import { connect, createServer, isIP, type LookupFunction, type Server, type Socket } from 'node:net';
import { matchesDomainPatternWithPort } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import { isForwardable, isLoopback } from '../../core/sandbox.ts';
import type { Env } from '../../system/env.ts';

export interface NetworkRules {
  /** Patterns of the hosts that the user or their settings have named. */
  hosts: string[];
  /** Services on this machine's loopback. */
  ports: number[];
  /** Decides on any other host, given as NAME or NAME:PORT. */
  allowsOther(name: string, matches: (patterns: string[]) => boolean): Promise<boolean>;
  /** The user's own proxy, where the environment names none. */
  usersProxy?: string;
}

/** It knows the addresses that no name from elsewhere may lead to: this machine's, and a cloud's metadata service. */
const guard = createResolvedAddressGuard();

const portOf = ({ port, protocol }: URL) => Number(port) || (protocol === 'https:' ? 443 : 80);

/** What it takes to reach these addresses. */
export const accessTo = (addresses: URL[]) => ({
  hosts: addresses.filter(({ hostname }) => !isLoopback(hostname)).map((url) => `${url.hostname}:${portOf(url)}`),
  ports: addresses
    .filter(({ hostname }) => isLoopback(hostname))
    .map(portOf)
    .filter(isForwardable),
});

/** Variables that name a proxy, which is out of reach inside. */
export const PROXY_VARIABLE = /(^|_)(proxy|noproxy)$/i;

/** Sends a command's requests to the sandbox's proxy, except those for its own loopback. */
export function proxyVariables(url: string): Env {
  const values = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: 'localhost,127.0.0.1,::1,0.0.0.0,.localhost' };
  const lowerCase = Object.entries(values).map(([name, value]) => [name.toLowerCase(), value]);
  return { ...values, ...Object.fromEntries(lowerCase), YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url };
}

function parentProxyOf(env: Env, fallback = '') {
  const named = (name: string) => env[name.toLowerCase()] || env[name];
  const any = named('ALL_PROXY') || fallback;
  const http = named('HTTP_PROXY') || any;
  return resolveParentProxy({ http, https: named('HTTPS_PROXY') || http, noProxy: named('NO_PROXY') ?? '' });
}

/** The servers of one launch. Each has its own, so that a request needs no word on who sent it. */
export class Network {
  private readonly servers: Server[] = [];
  private readonly connections = new Set<Socket>();

  constructor(
    readonly rules: NetworkRules,
    private readonly env: Env,
  ) {}

  private async allows(typed: string, port: number): Promise<boolean> {
    const host = isValidHost(typed) && canonicalizeHost(typed);
    if (!host) return false;
    if (isLoopback(host)) return this.rules.ports.includes(port);
    const matches = (patterns: string[]) => patterns.some((each) => matchesDomainPatternWithPort(host, port, each));
    if (matches(this.rules.hosts)) return true;
    // The guard judges only what a name resolves to, and so must be asked about a bare address under some name.
    if (isIP(host) && !guard.permits('address', host, port)) return false;
    const name = isIP(host) === 6 ? `[${host}]` : host;
    return this.rules.allowsOther(port === 80 || port === 443 ? name : `${name}:${port}`, matches);
  }

  /** A host that the user has named in full may be anywhere, on this machine too. */
  private lookupFor(port: number): LookupFunction {
    const inFull = this.rules.hosts.filter((pattern) => !pattern.includes('*'));
    return (host, options, done) => {
      const isNamed = inFull.some((pattern) => matchesDomainPatternWithPort(host, port, pattern));
      return (isNamed ? (usualLookup as LookupFunction) : guard.lookupFor(port))(host, options, done);
    };
  }

  private async listen(server: Server, at: string | { host: string; port: number }): Promise<Server> {
    this.servers.push(server);
    server.on('connection', (socket) => {
      this.connections.add(socket);
      socket.on('close', () => this.connections.delete(socket));
    });
    await once(server.listen(at), 'listening');
    return server;
  }

  /** A proxy on a shared port needs a password, or another job could use it. */
  startProxy(at: Parameters<Network['listen']>[1], password?: string): Promise<Server> {
    const proxy = createHttpProxyServer({
      filter: (port, host) => this.allows(host, port),
      lookupFor: (port) => this.lookupFor(port),
      parentProxy: parentProxyOf(this.env, this.rules.usersProxy),
      proxyAuthToken: password,
    });
    return this.listen(proxy, at);
  }

  /** Passes each connection to a Unix socket on to a port of this machine. */
  forward(socket: string, port: number): Promise<Server> {
    const server = createServer({ allowHalfOpen: true }, (inside) => {
      const outside = connect({ port, host: 'localhost', allowHalfOpen: true, autoSelectFamily: true, noDelay: true });
      outside.on('error', () => inside.destroy());
      inside.on('error', () => outside.destroy()).on('close', () => outside.destroy());
      inside.pipe(outside).pipe(inside);
    });
    return this.listen(server, socket);
  }

  close() {
    for (const server of this.servers) server.close();
    for (const socket of this.connections) socket.destroy();
  }
}
