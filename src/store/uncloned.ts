import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import git, { type HttpClient } from 'isomorphic-git';
import web from 'isomorphic-git/http/web';
import { EXIT, invalid, LoopxError, messageOf } from '../core/errors.ts';
import { locate } from '../core/layout.ts';
import { BRANCH } from './authority.ts';
import { StoredHistory } from './history.ts';
import { buildSnapshot } from './load.ts';

export interface FetchOptions {
  /** Sent only if the server asks for credentials. */
  token?: string;
  timeoutMs: number;
}

/** The state of a repository that is not cloned here: its last commit alone, over HTTP, with no git program. */
export async function readUncloned(url: string, access: FetchOptions) {
  const gitdir = fs.mkdtempSync(join(tmpdir(), 'loopx-'));
  try {
    const revision = await fetchHead(gitdir, url, access);
    const texts = await readFiles(gitdir, revision);
    const read = (paths: string[]) => paths.map((path) => texts.get(path));
    return { snapshot: buildSnapshot(revision, undefined, texts, read), history: new StoredHistory(read) };
  } finally {
    fs.rmSync(gitdir, { recursive: true, force: true });
  }
}

async function fetchHead(gitdir: string, url: string, { token, timeoutMs }: FetchOptions): Promise<string> {
  const signal = AbortSignal.timeout(timeoutMs);
  const http: HttpClient = { request: (request) => web.request({ ...request, fetchOptions: { signal } }) };
  const noState = invalid('not_initialized', `It has no ${BRANCH} branch.`, 'loopx init');
  await git.init({ fs, gitdir, bare: true });
  await git.addRemote({ fs, gitdir, remote: 'origin', url: 'unused' });
  const onAuth = token ? () => ({ username: 'x-access-token', password: token }) : undefined;
  const fetched = await git
    .fetch({
      fs,
      http,
      gitdir,
      url,
      ref: BRANCH,
      singleBranch: true,
      depth: 1,
      tags: false,
      onAuth,
      onAuthFailure: () => undefined,
    })
    .catch((error) => {
      if (error instanceof git.Errors.NotFoundError) throw noState;
      const why = signal.aborted ? `no answer within ${timeoutMs / 1000}s` : reasonFor(error);
      throw new LoopxError('remote_unreachable', `It could not be read: ${why}.`, { exit: EXIT.unreachable });
    });
  if (!fetched.fetchHead) throw noState;
  return fetched.fetchHead;
}

function reasonFor(error: unknown): string {
  if (error instanceof git.Errors.SmartHttpError) return 'that address is no git repository';
  if (!(error instanceof git.Errors.HttpError)) return messageOf((error as Error).cause ?? error);
  const { statusCode } = error.data;
  return `HTTP ${statusCode}${[401, 403, 404].includes(statusCode) ? '; check the address, and that a private repository has a token' : ''}`;
}

/** Every record but the receipts, which no status needs. */
async function readFiles(gitdir: string, revision: string): Promise<Map<string, string>> {
  const repo = { fs, gitdir, cache: {} };
  const texts = new Map<string, string>();
  const folders = [{ prefix: '', oid: revision }];
  for (const { prefix, oid } of folders) {
    for (const entry of (await git.readTree({ ...repo, oid })).tree) {
      const path = prefix + entry.path;
      if (entry.type === 'tree' && path !== 'receipts') folders.push({ prefix: `${path}/`, oid: entry.oid });
      if (entry.type === 'blob' && locate(path))
        texts.set(path, new TextDecoder().decode((await git.readBlob({ ...repo, oid: entry.oid })).blob));
    }
  }
  return texts;
}
