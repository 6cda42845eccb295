import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';

/** Parses JSON that people and models edit by hand: comments and trailing commas are allowed, and an error names its line. */
export function parseEditedJson(text: string): unknown {
  if (text.trimStart().startsWith('```')) throw new Error('it is wrapped in a Markdown code fence. Remove the fence.');
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (!first) return value;
  const problem = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new Error(`line ${text.slice(0, first.offset).split('\n').length} is not valid JSON (${problem}).`);
}
