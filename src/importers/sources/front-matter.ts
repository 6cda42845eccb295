import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { isRecord } from '../tracker.ts';

/** Reads a YAML mapping with every scalar as the text that was typed, so that the id `1.10` stays `1.10`. */
export function fieldsOf(yaml: string): Record<string, unknown> {
  // Backlog.md accepts, and once wrote, a bare `@name`, which YAML forbids.
  const quoted = yaml.replace(/^(?:assignee|reporter):.*$|^\s*- @.*$/gm, (line) =>
    line.replace(/(?<=[\s[,])@[^,\]]*/g, (name) => JSON.stringify(name.trim())),
  );
  const fields = quoted.trim() ? load(quoted, { schema: FAILSAFE_SCHEMA }) : {};
  if (!isRecord(fields)) throw new Error('expected lines of "name: value"');
  return fields;
}

/** Splits a Markdown file into its front matter, if it has any, and the rest. */
export function splitFrontMatter(text: string): { head?: string; body: string } {
  const match = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/.exec(text);
  return { head: match?.[1], body: text.slice(match?.[0].length ?? 0) };
}
