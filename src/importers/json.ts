import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';

/** Parses JSON that people and models edit by hand: comments and trailing commas are allowed, and an error names its line. */
export function parseEditedJson(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  if (/^\s*(?:```|~~~)/m.test(text))
    throw new Error('it is wrapped in a Markdown code fence. Keep only the lines between the fences.');
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Error(`line ${text.slice(0, first.offset).split('\n').length} is not valid JSON (${problem}).`);
}
