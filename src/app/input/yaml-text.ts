import { hasTooManySeparators, LIMITS } from '../../store/yaml/limits.ts';
import { normalized, parseDocuments, type Scalars } from '../../store/yaml/parse.ts';
import { BrokenYaml, offsetAt, type Position, positionAt, YamlFault } from '../../store/yaml/position.ts';
import { tooManyParts } from '../../store/yaml/tokens.ts';
import { valuesOf } from '../../store/yaml/value.ts';

export interface YamlDocument {
  value: unknown;
  /** Where the value at a path is, or else the nearest thing above it that exists. */
  positionOf(path: string[]): Position;
}

export type YamlRead = { documents: YamlDocument[] } | (Position & { message: string });

/** What pasting from a chat or a web page leaves behind, which the parser's own messages do not name. */
const PASTED: [RegExp, string][] = [
  [/^(```|~~~)/m, 'the YAML is inside a Markdown code fence; keep only the lines between the fences'],
  [/^ *(- )?(\w[\w-]*:|-)?\u00a0/m, 'broken YAML: this line has a no-break space; replace it with a plain space'],
];

function pastingFault(text: string): YamlFault | undefined {
  const found = PASTED.find(([pattern]) => pattern.test(text));
  return found && new YamlFault(found[1], text.search(found[0]));
}

/** Reads YAML that a person typed, within the limits. Empty documents are left out. */
export function readYaml(typed: string, scalars: Scalars = 'as-typed'): YamlRead {
  const text = normalized(typed);
  try {
    if (text.length <= LIMITS.bytes && hasTooManySeparators(text)) throw tooManyParts();
    const parsed = parseDocuments(text, scalars, LIMITS.aliases);
    const values = valuesOf(parsed);
    const documents = parsed.map((document, index) => ({
      value: values[index],
      positionOf: (path: string[]) => positionAt(text, offsetAt(document, path)),
    }));
    return { documents: documents.filter(({ value }) => value !== null && value !== '') };
  } catch (error) {
    if (!(error instanceof YamlFault)) throw error;
    const { offset, message } = error instanceof BrokenYaml ? (pastingFault(text) ?? error) : error;
    return { ...positionAt(text, offset), message };
  }
}
