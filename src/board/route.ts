/**
 * Which view is shown. It is kept after the `#` of the address, so that links and Back work in a snapshot too.
 * - `goal` and `todo` name a record, `log` one of the Goal's logs, and `goals` asks for the list of Goals.
 * - `changes` asks for the Goal's diff, by `file` or by `todo`.
 * - `find`, `state` and `held` filter a list, and `show_NAME` is how many rows the list NAME shows.
 * - `file` and `line`, or `at` with the id of an element, say where to scroll. Only the browser reads those.
 */
export type Route = Record<string, string | undefined>;

export const parseRoute = (query: string): Route => Object.fromEntries(new URLSearchParams(query.replace(/^[#?]/, '')));

export const routeQuery = (route: Route) =>
  String(
    new URLSearchParams(
      Object.entries(route).flatMap(([key, value]): [string, string][] => (value ? [[key, value]] : [])),
    ),
  );

export const routeHash = (route: Route) => `#${routeQuery(route)}`;

/** Two routes of one page differ only in how its lists are filtered and shortened. */
export const pageOf = ({ goal, todo, goals, changes, log }: Route) => routeHash({ goal, todo, goals, changes, log });
