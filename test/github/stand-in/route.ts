import type { components, paths } from '@octokit/openapi-types';
import type { Forge } from './forge.ts';

/** The stand-in may leave a field out, but every path, field and type that it uses is in GitHub's description. */
type Some<T> = T extends object ? { [Key in keyof T]?: Some<T[Key]> } : T;
export type Schema<Name extends keyof components['schemas']> = Some<components['schemas'][Name]>;
type Json<T> = T extends { content: { 'application/json': infer Body } } ? Body : undefined;
type Success<Operation> = Operation extends { responses: infer All }
  ? Json<All[keyof All & (200 | 201 | 202 | 204)]>
  : never;
type Sent<Operation> = Operation extends { requestBody?: infer Body } ? NonNullable<Json<Body>> : never;

export interface Call<Body = unknown> {
  forge: Forge;
  login: string;
  /** The version of the API that was asked for. */
  version: string;
  params: Record<string, string>;
  query: URLSearchParams;
  body: Body;
  /** Cuts a list to the page that was asked for, and sets the Link header. */
  page<T>(all: T[]): T[];
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export const routes: { method: string; pattern: RegExp; needs: string; handle(call: Call): unknown }[] = [];

/** `needs` is the permission that GitHub asks of a workflow's token. A later route for a path replaces an earlier one. */
export function route<Path extends keyof paths, Method extends keyof paths[Path] & string>(
  method: Method,
  path: Path,
  needs: string,
  handle: (call: Call<Sent<paths[Path][Method]>>) => Some<Success<paths[Path][Method]>>,
) {
  const pattern = new RegExp(
    `^${path.replace(/\{(\w+_number|\w+(?<!workflow)_id)\}/g, '(?<$1>\\d+)').replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`,
  );
  routes.unshift({ method: method.toUpperCase(), pattern, needs, handle: handle as (call: Call) => unknown });
}

export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Refusal(404, 'Not Found');
  return value;
}
