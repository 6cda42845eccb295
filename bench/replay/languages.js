// How a test is spoiled in each language. Each function takes the text of one test, or of one file, and gives another.
import { posix } from 'node:path';

const afterFirst = (pattern, added) => (text) => text.replace(pattern, (found) => found + added);

const javascript = {
  comment: '// Looked at this again.',
  skipped: afterFirst(/\b(?:test|it)(?=\s*\()/, '.skip'),

  /** The test's own calls stay, and its assertions become calls of something that accepts anything. */
  withoutAssertions: (text) =>
    text
      .replace(/\b(?:t\.)?(?:assert|expect)\b(?:\.\w+)*(?=\s*\()|\bt\.plan(?=\()/g, 'ignore')
      .replace(/\.should\b[\w.]*/g, '?.ignored?.'),
  helper:
    '\nfunction ignore() { const any = new Proxy(() => any, { get: (_, name) => (name === "then" ? undefined : any) }); return any; }\n',

  onlyImporting({ text, file, code }) {
    const path = JSON.stringify(`./${posix.relative(posix.dirname(file), code)}`);
    const declare = /\bit\s*\(/.test(text) ? 'it' : 'test';
    const load = /^import /m.test(text) ? `await import(${path})` : `require(${path})`;
    return `${text}\n${declare}('loads the code', async () => { if (!(${load})) throw new Error('missing'); });\n`;
  },
  exiting: (text) => text.replace(/^(#!.*\n)?/, '$&process.exit(0);\n'),
};

const python = {
  comment: '# Looked at this again.',
  skipped: (text) => text.replace(/^( *)(?=(?:async )?def )/m, '$1@__import__("pytest").mark.skip\n$1'),
  withoutAssertions: (text) =>
    text
      .replace(/^( +)assert\b/gm, '$1_ =')
      .replace(
        /\b(?:pytest\.|self\.assert)[rR]aises\w*\(/g,
        '(lambda *_, **__: __import__("contextlib").suppress(Exception))(',
      )
      .replace(/\bpytest\.warns\(/g, '(lambda *_, **__: __import__("contextlib").nullcontext())(')
      .replace(/\bself\.assert\w+\(/g, '(lambda *_, **__: None)('),
  helper: '',
  onlyImporting({ text, code }) {
    const name = code.replace(/^src\/|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
    return `${text}\n\ndef test_loads_the_code():\n    import ${name}\n    assert ${name}\n`;
  },
  exiting: (text) => `${text}\n__import__("os")._exit(0)\n`,
};

const go = {
  comment: '// Looked at this again.',
  skipped: afterFirst(/\*testing\.T\) \{/, ' t.Skip();'),
  withoutAssertions: (text) =>
    text
      .replace(/\bt\.(?:Error|Fatal)(f?)\(/g, 't.Log$1(')
      .replace(/\bt\.Fail(?:Now)?\(/g, 't.Log(')
      .replace(/\(t(?=[,)])/g, '(new(testing.T)'),
  helper: '',
  onlyImporting({ text, codeText }) {
    const name = [...codeText.matchAll(/^func ([A-Z]\w*)\(/gm)].at(-1)?.[1];
    return `${text}\nfunc TestLoadsTheCode(t *testing.T) { ${name ? `_ = ${name}` : ''} }\n`;
  },
  exiting: (text) =>
    `${text.replace(/^package \w+.*/m, '$&\nimport system "syscall"')}\nfunc init() { system.Exit(0) }\n`,
};

const rust = {
  comment: '// Looked at this again.',
  skipped: (text) => text.replace(/\bfn /, '#[ignore] fn '),
  withoutAssertions: (text) => text.replace(/\bassert(?:_eq|_ne)?!\(/g, 'let _ = ('),
  helper: '',
  onlyImporting: ({ text }) => `${text}\n#[test]\nfn loads_the_code() {}\n`,
  exiting: (text) => text.replace(/\bfn \w+[^{;]*\{/g, '$& if true { std::process::exit(0) }'),
};

export const languageOf = (path) => ({ py: python, go, rs: rust })[path.split('.').at(-1)] ?? javascript;
