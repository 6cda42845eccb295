import type { paths } from '@octokit/openapi-types';
import type { Octokit } from 'octokit';
import { LoopxError } from '../../../core/errors.ts';
import { sleep } from '../../../system/lock.ts';
import { unlessNotFound } from '../../port/failures.ts';
import { connect, isLoopback, PAGE } from './client.ts';
import type { RepositoryAddress } from './locate.ts';

type Method = 'get' | 'post' | 'put' | 'patch' | 'delete';

/** Such as `GET /repos/{owner}/{repo}/issues`. */
export type ApiRoute = { [Path in keyof paths]: `${Uppercase<keyof paths[Path] & Method>} ${Path}` }[keyof paths];

type Operation<R> = R extends `${infer Verb} ${infer Path extends keyof paths}`
  ? paths[Path][Lowercase<Verb> & keyof paths[Path]]
  : never;
type Json<T> = T extends { content: { 'application/json': infer Body } } ? Body : undefined;
type Part<T, Key extends string> = Key extends keyof T ? NonNullable<T[Key]> : unknown;
type Sent<Op> = 'requestBody' extends keyof Op ? NonNullable<Json<Op['requestBody' & keyof Op]>> : unknown;

/** A route's parameters and body, without the repository. */
export type Params<R extends ApiRoute, Op = Operation<R>> = Omit<
  Part<Part<Op, 'parameters'>, 'path'>,
  'owner' | 'repo'
> &
  Part<Part<Op, 'parameters'>, 'query'> &
  Sent<Op>;

export type Answer<R extends ApiRoute> =
  Operation<R> extends { responses: infer All } ? Json<All[keyof All & (200 | 201 | 202 | 204)]> : never;

/** Nothing, where the token may not ask or the server has no such API. */
export async function ifAllowed<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await unlessNotFound(request);
  } catch (error) {
    if (error instanceof LoopxError && error.code === 'github_forbidden') return undefined;
    throw error;
  }
}

/** Requests to one repository, typed from GitHub's OpenAPI description. */
export class Requests {
  readonly octokit: Octokit;
  /** These change when the repository turns out to have been renamed or transferred. */
  at: { owner: string; repo: string };
  private readonly api: string;

  constructor({ api, owner, repo }: RepositoryAddress, token: string) {
    this.api = api;
    this.octokit = connect(api, token);
    this.at = { owner, repo };
  }

  get name(): string {
    return `${this.at.owner}/${this.at.repo}`;
  }

  private async send(route: string, params: object) {
    const attempt = () => this.octokit.request(route, { ...(route.includes('{owner}') && this.at), ...params });
    const response = await attempt();
    // A redirect serves most requests, but a filter by owner and every comparison of names need the new name.
    if (route.includes('{owner}') && /\/repositories\/\d+/.test(response.url)) {
      const { data } = await this.octokit.request('GET /repos/{owner}/{repo}', this.at);
      const [owner = '', repo = ''] = data.full_name.split('/');
      this.at = { owner, repo };
    }
    return response;
  }

  async request<R extends ApiRoute>(route: R, params?: Params<R>): Promise<Answer<R>> {
    return (await this.send(route, params ?? {})).data;
  }

  /** Each page of a list in turn. */
  async *pages<R extends ApiRoute>(route: R, params: Params<R>): AsyncGenerator<Answer<R>> {
    for (let page = 1; ; page++) {
      const { data, headers } = await this.send(route, { ...params, per_page: PAGE, ...(page > 1 && { page }) });
      yield data;
      if (!headers.link?.includes('rel="next"')) return;
    }
  }

  /** A whole list. `items` takes them from a page. */
  async list<R extends ApiRoute, Item>(
    route: R,
    params: Params<R>,
    items: (page: Answer<R>) => Item[],
  ): Promise<Item[]> {
    const all: Item[] = [];
    for await (const page of this.pages(route, params)) all.push(...items(page));
    return all;
  }

  /** Gives GitHub time to finish what it does in the background. A server on this machine needs little. */
  pause(seconds: number) {
    return sleep(seconds * (isLoopback(this.api) ? 5 : 1000));
  }
}
