import { parseDocument } from 'yaml';
import { isRecord } from '../../core/shape.ts';

/** Reads a YAML mapping with every scalar as the text that was typed, so that the id `1.10` stays `1.10`. */
export function parseYamlFields(yaml: string): Record<string, unknown> {
  // Backlog.md accepts, and once wrote, a bare `@name`, which YAML forbids.
  const quoted = yaml.replace(/^(?:assignee|reporter):.*$|^\s*- @.*$/gm, (line) =>
    line.replace(/(?<=[\s[,])@[^,\]]*/g, (name) => JSON.stringify(name.trim())),
  );
  const document = parseDocument(quoted, { schema: 'failsafe', logLevel: 'error' });
  // A warning counts too: `title: !important fix` has an unknown tag, and would lose its first word.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem) throw new Error(problem.message.replace(/:\n.*/s, ''));
  const fields: unknown = document.toJS() ?? {};
  if (!isRecord(fields)) throw new Error('expected lines of "name: value"');
  return fields;
}

/** Splits a Markdown file into its front matter, if it has any, and the rest. */
export function splitFrontMatter(text: string): { frontMatter?: string; body: string } {
  const match = /^\s*---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)/.exec(text);
  return { frontMatter: match?.[1], body: text.slice(match?.[0].length ?? 0) };
}
