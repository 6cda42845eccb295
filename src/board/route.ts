/**
 * Which view is shown. It is kept after the `#` of the address, so that links and Back work in a snapshot too.
 * `goal` and `todo` name a record, `goals` asks for the list of Goals, `find` and `state` filter a list, and
 * `show_NAME` is how many rows the list NAME shows.
 */
export type Route = Record<string, string | undefined>;

export const parseRoute = (query: string): Route => Object.fromEntries(new URLSearchParams(query.replace(/^[#?]/, '')));

export const routeHash = (route: Route) =>
  `#${new URLSearchParams(Object.entries(route).flatMap(([key, value]): [string, string][] => (value ? [[key, value]] : [])))}`;

/** Two routes of one page differ only in how its lists are filtered and shortened. */
export const pageOf = ({ goal, todo, goals }: Route) => routeHash({ goal, todo, goals });
