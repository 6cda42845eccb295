import { Composer, CST, type Document, type ErrorCode, Lexer, Parser } from 'yaml';
import { clip } from '../../core/text.ts';
import { YamlFault } from './yaml-fault.ts';
import { hasTooManySeparators, YAML_LIMITS } from './yaml-limits.ts';

/** With `as-typed`, `012` and `1.10` are the text that was typed. With `core`, they are numbers, as in JSON. */
export type Scalars = 'as-typed' | 'core';

/** The text that offsets refer to: no byte-order mark, one kind of line ending, and no stray tab after the last. */
export const normalized = (text: string) =>
  text
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\n\t[ \t]*$/, '\n');

/** Beside spaces, valid YAML has only a few tokens for each separator. */
const MOST_TOKENS = 3 * YAML_LIMITS.separators;

const tooManyParts = () =>
  new YamlFault(
    `the file has more than the limit of ${YAML_LIMITS.separators} lines, commas and other separators; split it`,
  );

export const tooDeep = (offset: number) =>
  new YamlFault(`the nesting is past the depth limit of ${YAML_LIMITS.depth} levels`, offset);

/** The syntax tree of each document. The parser is fed one token at a time, so that it stops where a limit is passed. */
function* syntaxTrees(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let [tokens, aliases, previous] = [0, 0, ''];
  for (const token of new Lexer().lex(text)) {
    const offset = parser.offset;
    if (token[0] !== ' ' && token !== CST.SCALAR && ++tokens > MOST_TOKENS) throw tooManyParts();
    if (token[0] === '*' && previous !== CST.SCALAR && ++aliases > YAML_LIMITS.aliases)
      throw new YamlFault(`the file has more than the limit of ${YAML_LIMITS.aliases} aliases`, offset);
    // The lexer's own marks are single control characters, and a comment may hold anything.
    const isContent = previous === CST.SCALAR || (token.length > 1 && token[0] !== '#');
    const control = isContent ? token.search(/[^\t\n -\uffff]/) : -1;
    if (control >= 0)
      throw new YamlFault('broken YAML: a control character; remove it, or save the file as UTF-8', offset + control);
    previous = token;
    for (const tree of parser.next(token)) {
      yield tree;
      if (tree.type === 'error') throw new YamlFault(`broken YAML: ${tree.message}`, tree.offset);
    }
    if (parser.stack.length > YAML_LIMITS.depth && parser.stack.filter(CST.isCollection).length > YAML_LIMITS.depth)
      throw tooDeep(offset);
  }
  yield* parser.end();
}

/** The documents of a normalized text, of which there is at least one. It throws a YamlFault at the first error. */
export function parseDocuments(text: string, scalars: Scalars): Document.Parsed[] {
  if (text.length > YAML_LIMITS.bytes)
    throw new YamlFault(`the file is larger than the limit of ${YAML_LIMITS.bytes / 2 ** 20} MB`);
  if (hasTooManySeparators(text)) throw tooManyParts();
  const composer = new Composer({
    ...(scalars === 'core' ? { schema: 'core' } : { schema: 'failsafe', customTags: ['null'] }),
    resolveKnownTags: false,
    merge: false,
    // The library's own search for a repeated key takes quadratic time. `valuesOf` finds them instead.
    uniqueKeys: false,
  });
  stopAtFirstError(composer);
  const documents = [...composer.compose(syntaxTrees(text), true, text.length)];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw new YamlFault(`broken YAML: ${error.message}`, error.pos[0]);
  return documents;
}

type Place = number | number[] | { offset: number };

/**
 * The composer collects every error, and a broken file can hold millions. It has no option to stop, so this replaces
 * its handler. An unknown tag counts as an error, since the first word of `title: !urgent fix` would be dropped.
 */
function stopAtFirstError(composer: Composer) {
  let first: YamlFault | undefined;
  const onError = (place: Place, code: ErrorCode, message: string, isWarning?: boolean) => {
    const unknownTag = code === 'TAG_RESOLVE_FAILED';
    if (isWarning && !unknownTag) return;
    const reason = unknownTag ? 'unknown tag; put text that starts with "!" in quotes' : clip(message, 200);
    // The composer catches what is thrown inside a collection, and reports it again.
    first ??= new YamlFault(
      `broken YAML: ${reason}`,
      typeof place === 'number' ? place : Array.isArray(place) ? place[0] : place.offset,
    );
    throw first;
  };
  Object.assign(composer, { onError });
}
