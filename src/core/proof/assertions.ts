/** Whether the text of a test holds anything that could make it fail on a wrong result. In doubt it does. */

const LITERAL = String.raw`(?:[tT]rue|[fF]alse|\d+|"[^"]*"|[,=!]+)`;
const CALL_WITH_LITERALS = String.raw`(?: \. \w+)*(?: !)? \((?: ${LITERAL})* \)`;

/** Such as `assert(true)` and `expect(1).toBe(1)`. */
const CANNOT_FAIL = new RegExp(
  String.raw`\b(?:assert\w*|expect)(?:(?:${CALL_WITH_LITERALS})+(?! \.)|(?: ${LITERAL})+ \n)`,
  'g',
);

/** A name that is called or gone into, so that a variable such as `expected` does not count, or else a keyword. */
const WORDS =
  /(?:assert|expect(?!ed)|should|must|verif|check|equal|snapshot|throws|raises|panic|unwrap|\bfail|\bwarns|reject)\w* [(.!]|\b(?:assert|throw|raise|should_panic)\b/i;

/** A call on the test's own handle, as in `t.Errorf(…)`, a helper that is given it, and Rust's `?`. */
const BY_HANDLE = /\b[tb] \. (?!(?:Log|Logf|Run|Parallel|Helper|Skip\w*|test|diagnostic|skip|todo)\b)\w|\( t [,)]|\? ;/;

/** `code` is tokens with a space between them. `helpers` are the names of functions that are known to assert. */
export function mayAssert(code: string, helpers: Set<string> = new Set()): boolean {
  const rest = code.replace(CANNOT_FAIL, '').replace(/"(?:[^"\\]|\\.)*"/g, '');
  return WORDS.test(rest) || BY_HANDLE.test(rest) || rest.split(' ').some((word) => helpers.has(word));
}

/** For a file that is not parsed: the lines that look like assertions. */
export const assertingLines = (text = '') =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /assert|expect/i.test(line) && !/^(import\b|from\b|\/\/(?! @ts-)|#)|\brequire\(/.test(line));
