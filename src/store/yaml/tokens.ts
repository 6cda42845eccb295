import { CST, Lexer, Parser } from 'yaml';
import { LIMITS } from './limits.ts';
import { BrokenYaml, YamlFault } from './position.ts';

/** Beside spaces, valid YAML has only a few tokens for each separator. */
const MOST_TOKENS = 3 * LIMITS.separators;

export const tooManyParts = () =>
  new YamlFault(
    `the file has more than the limit of ${LIMITS.separators} lines, commas and other separators; split it`,
  );

export const tooDeep = (offset: number) =>
  new YamlFault(`the nesting is past the depth limit of ${LIMITS.depth} levels`, offset);

function requirePrintable(token: string, offset: number) {
  const index = token.search(/[^\t\n -\uffff]/);
  if (index >= 0) throw new BrokenYaml('a control character; remove it, or save the file as UTF-8', offset + index);
}

/** The syntax tree of each document. The parser is fed one token at a time, so that it stops where a limit is passed. */
export function* syntaxTrees(text: string, mostAliases: number): Generator<CST.Token> {
  const [lexer, parser] = [new Lexer(), new Parser()];
  let [tokens, aliases, isText] = [0, 0, false];
  for (const token of lexer.lex(text)) {
    const { offset, stack } = parser;
    if (token[0] !== ' ' && token !== CST.SCALAR && ++tokens > MOST_TOKENS) throw tooManyParts();
    if (!isText && token[0] === '*' && ++aliases > mostAliases)
      throw new YamlFault(`the file has more than the limit of ${mostAliases} aliases`, offset);
    // The lexer's own marks are single control characters, and a comment may hold anything.
    if (isText || (token.length > 1 && token[0] !== '#')) requirePrintable(token, offset);
    // In a block such as `|2`, which states its indentation, the lexer would drop last lines that hold only spaces.
    if (!isText && /^[|>]-?\d/.test(token)) Object.assign(lexer, { blockScalarKeep: true });
    isText = token === CST.SCALAR;
    for (const tree of parser.next(token)) {
      yield tree;
      if (tree.type === 'error') throw new BrokenYaml(tree.message, tree.offset);
    }
    if (stack.length > LIMITS.depth && stack.filter(CST.isCollection).length > LIMITS.depth) throw tooDeep(offset);
  }
  yield* parser.end();
}
