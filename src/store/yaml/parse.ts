import { Composer, type Document, type ErrorCode } from 'yaml';
import { clip } from '../../core/text.ts';
import { LIMITS } from './limits.ts';
import { BrokenYaml, YamlFault } from './position.ts';
import { syntaxTrees } from './tokens.ts';

/** With `as-typed`, `012` and `1.10` are the text that was typed. With `core`, they are numbers, as in JSON. */
export type Scalars = 'as-typed' | 'core';

/** The text that offsets refer to: no byte-order mark, one kind of line ending, and no stray tab after the last. */
export const normalized = (text: string) =>
  text
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/\n\t[ \t]*$/, '\n');

/** The documents of a normalized text, of which there is at least one. It throws a YamlFault at the first error. */
export function parseDocuments(text: string, scalars: Scalars, mostAliases = 0): Document.Parsed[] {
  if (text.length > LIMITS.bytes)
    throw new YamlFault(`the file is larger than the limit of ${LIMITS.bytes / 2 ** 20} MB`);
  const composer = new Composer({
    ...(scalars === 'core' ? { schema: 'core' } : { schema: 'failsafe', customTags: ['null'] }),
    resolveKnownTags: false,
    merge: false,
    // The library's own search for a repeated key takes quadratic time. `valuesOf` finds them instead.
    uniqueKeys: false,
  });
  stopAtFirstError(composer);
  const documents = [...composer.compose(syntaxTrees(text, mostAliases), true, text.length)];
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw new BrokenYaml(error.message, error.pos[0]);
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
    first ??= new BrokenYaml(
      reason,
      typeof place === 'number' ? place : Array.isArray(place) ? place[0] : place.offset,
    );
    throw first;
  };
  Object.assign(composer, { onError });
}
