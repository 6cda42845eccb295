import type { Forge } from './forge.ts';

/** The one query that loopx makes. It is not typed, and GraphQL reports what it cannot find with status 200. */
export function lastEdited(forges: Forge[], { query, variables }: { query: string; variables: { node: string } }) {
  const [name, kind, id] = variables.node.split(' ');
  const threads = forges.find((forge) => forge.name === name)?.threads ?? [];
  const reviews = threads.flatMap(({ pull }) => pull?.reviews ?? []);
  const node = kind === 'issue' ? threads[Number(id) - 1] : reviews.find((review) => review.id === Number(id));
  if (node && query.includes('lastEditedAt')) return { data: { node: { lastEditedAt: node.edited ?? null } } };
  return { data: { node: null }, errors: [{ type: 'NOT_FOUND', message: 'Could not resolve to a node' }] };
}
