import { describe, expect, test } from 'vitest';
import { applyBreaks, breaksOf, inGroups } from '../../src/proof/syntax/breaks.ts';
import { whatChanged } from '../../src/proof/syntax/changes.ts';
import { LONGEST_PARSED, LONGEST_READ } from '../../src/proof/syntax/text.ts';

const breaks = (path, oldText, newText) => breaksOf([{ path, oldText, newText }]);
const listed = async (...file) => (await breaks(...file)).map(({ line, change }) => `${line} ${change}`);
const kinds = async (...file) => (await breaks(...file)).map(({ kind }) => kind);
const brokenTexts = async (path, oldText, newText) =>
  (await breaks(path, oldText, newText)).map((one) => applyBreaks(path, newText, [one]));

const PRICE = `function price(count, member) {
  if (member && count > 2) return count * 8;
  return count * 10;
}
`;

describe('breaks', () => {
  test('only changed lines are broken, the likeliest to be noticed first', async () => {
    expect(await listed('a.js', PRICE.replace(/.*member &&.*\n/, ''), PRICE)).toEqual([
      '2 returns `undefined` instead of `count * 8`',
      '2 the condition `member && count > 2` negated',
      '2 `if (member && count > 2) return count * 8;` removed',
      '2 `&&` changed to `||` in `member && count > 2`',
      '2 `>` changed to `<=` in `count > 2`',
      '2 `*` changed to `/` in `count * 8`',
    ]);
  });

  test('each broken version loads, and behaves differently', async () => {
    const results = (text) => {
      const price = new Function(`${text}; return price`)();
      return [price(3, true), price(3, false), price(1, true)];
    };
    const texts = await brokenTexts('a.js', undefined, PRICE);
    expect(texts).toHaveLength(7);
    for (const text of texts) expect(results(text), text).not.toEqual(results(PRICE));
  });

  test.each(['a.js', 'a.ts'])(
    '%s is read where a line starts with ! and the one before has no semicolon',
    async (path) => {
      const old = 'function f (a) {\n  a = a.trim()\n  !a && (a = null)\n  return a\n}\n';
      expect(await listed(path, old, `${old}const g = (a) =>\n  !a\n`)).toEqual([
        '7 returns the opposite instead of `!a`',
      ]);
    },
  );

  test('the first few try different functions', async () => {
    const text = 'function a(x) {\n  if (x) return 1;\n  return 2;\n}\nconst b = () => 3;\n';
    expect((await breaks('a.js', undefined, text)).slice(0, 2).map(({ line }) => line)).toEqual([3, 5]);
  });

  test('Python has its results, conditions, statements and operators broken', async () => {
    expect(await brokenTexts('a.py', '', 'def f(a):\n    if a:\n        a.pop()\n    return a + 1, 2\n')).toEqual([
      'def f(a):\n    if a:\n        a.pop()\n    return  [(a + 1, 2), None][1]\n',
      'def f(a):\n    if  (not (a)):\n        a.pop()\n    return a + 1, 2\n',
      'def f(a):\n    if a:\n        a.pop()\n    return a  -  1, 2\n',
      'def f(a):\n    if a:\n        pass\n    return a + 1, 2\n',
    ]);
  });

  test('a function in Go or Rust is made to fail, and keeps its body', async () => {
    expect(await brokenTexts('a.go', '', 'package a\nfunc F() bool {\n\tok := true\n\treturn ok\n}\n')).toEqual([
      'package a\nfunc F() bool { if true { panic("broken on purpose by loopx") };\n\tok := true\n\treturn ok\n}\n',
    ]);
    expect(await brokenTexts('a.rs', '', 'fn f() -> u8 { #![allow(x)] 1 }\n#[test]\nfn t() { f(); }\n')).toEqual([
      'fn f() -> u8 { #![allow(x)] if true { panic!("broken on purpose by loopx") } 1 }\n#[test]\nfn t() { f(); }\n',
    ]);
  });

  test('broken TypeScript is kept from the type checker', async () => {
    expect(await brokenTexts('a.tsx', '', '#!/bin/x\nexport const A = (): B => <b />;\n')).toEqual([
      '#!/bin/x\n// @ts-nocheck\nexport const A = (): B =>  void (<b />);\n',
    ]);
  });

  test.each([
    ['a.js', 'const a = f();\nfunction f() { return g(); }\nfunction g() { return 1; }\n'],
    ['a.js', '(function () { setUp(); })();\nexport const b = [1].map((x) => x + 1);\n'],
    ['a.js', 'class A { constructor() { this.a = 1; } }\nexport default new A();\n'],
    ['a.py', 'def mark(f):\n    return f\n@mark\ndef g(a=1 + 2):\n    pass\n'],
    ['a.go', 'package a\nvar x = f()\nfunc f() int { return 1 }\nfunc init() { g() }\nfunc g() { x++ }\n'],
    ['a.rs', 'const fn f() -> u8 { 1 }\n'],
  ])('what runs when %s is loaded is marked as that: %j', async (path, text) => {
    expect((await breaks(path, '', text)).filter(({ atLoad }) => !atLoad)).toEqual([]);
  });

  test.each([
    ['a.js', '#!/usr/bin/env node\nfunction main() { return 1; }\nmain();\n'],
    ['a.py', 'def main():\n    return 1\nif __name__ == "__main__":\n    main()\n'],
    ['a.py', 'def f():\n    with g() as (a, b):\n        yield\n    return a\n'],
    ['a.py', 'def f():\n    with (\n        a(),\n        b(),\n    ):\n        pass\n\n    return 1\n'],
    ['a.py', 'import re\nWORD = re.compile("a")\ndef compile():\n    return 1\n'],
    ['a.js', 'const path = require("path");\nconst top = path.join("a");\nfunction join() { return 1; }\n'],
    ['a.ts', 'export { type A } from "a";\nexport const f = (a: unknown): a is A => g(a);\n'],
  ])('%s is broken: %j', async (path, text) => {
    expect(await breaks(path, '', text)).toMatchObject([{ kind: 'result', atLoad: undefined }]);
  });

  test('what ends a loop is left alone', async () => {
    const text =
      'function f(n) {\n  while (n > 0) {\n    n -= 1;\n  }\n  for (;;) if (n) break;\n  for (let i = 0; i < n; i += 1) {}\n}\n';
    expect(await listed('a.js', text.replace('    n -= 1;\n', ''), text)).toEqual([]);
    expect(await listed('a.js', '', text)).toEqual([]);
  });

  test('a group is applied at once, and no break is left out of the groups', async () => {
    const all = await breaks('a.js', '', PRICE);
    const groups = inGroups(all, 3);
    expect(groups.flat()).toHaveLength(all.length);
    expect(groups.map((group) => applyBreaks('a.js', PRICE, group))[0].match(/void/g)).toHaveLength(2);
    expect(applyBreaks('other.js', PRICE, groups[0])).toBe(PRICE);
    expect(() => applyBreaks('a.js', PRICE, all)).toThrow('overlap');
  });

  test('CRLF and a byte-order mark make no difference, and are kept', async () => {
    const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    const old = PRICE.replace('10', '9');
    expect(await breaks('a.js', old, windows(PRICE))).toEqual(await breaks('a.js', old, PRICE));
    expect(await brokenTexts('a.js', old, windows(PRICE))).toEqual(
      (await brokenTexts('a.js', old, PRICE)).map(windows),
    );
  });
});

describe('undone hunks', () => {
  test.each([
    ['a.js', 'f = () => 1;\n', `f = () => ${'['.repeat(400)}${']'.repeat(400)};\n`],
    ['a.rb', 'def f\n  1\nend\n', 'def f\n  2\nend\n'],
    ['a.js', 'export const LIMIT = 5;\n', 'export const LIMIT = 6;\n'],
    ['a.js', 'const TYPES = {\n  a: 1,\n};\n', 'const TYPES = {\n  a: 1,\n  b: 2,\n};\n'],
    ['a.py', 'def f(a):\n    pass\n', 'def f(a):\n    a = g(a)\n    pass\n'],
    ['a.js', 'function f( {{\n  return 1;\n}\n', 'function f( {{\n  return 2;\n}\n'],
    ['a.js', `${'\n'.repeat(LONGEST_PARSED)}f(1);\n`, `${'\n'.repeat(LONGEST_PARSED)}f(2);\n`],
  ])('%s gets its old text back (%#)', async (path, oldText, newText) => {
    expect(await brokenTexts(path, oldText, newText)).toEqual([oldText]);
  });

  test.each([
    ['an export', 'a.js', 'export const a = 1;\n', 'export const a = 1;\nexport const b = 2;\n'],
    ['an import', 'a.js', "import a from './a.js';\n", "import a from './b.js';\n"],
    ['a variable', 'a.js', 'function f() {\n  g(a);\n}\n', 'function f() {\n  const a = 1;\n  g(a);\n}\n'],
    ['a handler', 'a.js', 'function f() {\n  try {\n  }\n}\n', 'function f() {\n  try {\n  } catch {\n  }\n}\n'],
    ['a whole file', 'a.rb', undefined, 'def f\nend\n'],
    [
      'the only use of an import',
      'a.go',
      'package a\n\nfunc F() {\n}\n',
      'package a\nimport "os"\n\nfunc F() {\n\tos.Exit(1)\n}\n',
    ],
  ])('none takes away %s', async (_, ...file) => {
    expect(await kinds(...file)).not.toContain('hunk');
  });

  test('a binary or huge file has none', async () => {
    expect(await listed('a.js', 'a\0', 'b\0')).toEqual([]);
    expect(await listed('a.js', 'a', 'b'.repeat(LONGEST_READ + 1))).toEqual([]);
  });
});

describe('what changed', () => {
  test.each([
    [
      'layout',
      'a.js',
      "const f = x => { return g('a', x) }",
      '// Why.\nconst f = (x) => {\n  return (g(\n"a",\nx,\n));\n};\n',
    ],
    ['layout', 'a.jsx', 'const A = () => <a>b c</a>', 'const A = () => (\n  <a>\n    b c\n  </a>\n);'],
    [
      'layout',
      'a.py',
      "def f():\n  return g('a')\n",
      'def f():\n    """Why."""\n    return g(\n        "a",  # so\n    )\n',
    ],
    ['layout', 'a.go', 'package a\nfunc F() { a(); b() }\n', 'package a\n\n// F.\nfunc F() {\n\ta()\n\tb()\n}\n'],
    ['layout', 'a.rs', 'fn f() { g(1, 2) }', '/// Why.\nfn f() {\n    g(\n1,\n2,\n)\n}\n'],
    ['layout', 'a.rb', 'a\n', '\n# Why.\na \n'],
    ['types', 'a.ts', 'function f(a) { return a.b }', 'type A = 1;\nfunction f<T>(a?: A): T { return a!.b as T }'],
    ['types', 'a.py', 'def f(a):\n    return a\n', 'from typing import Any\ndef f(a: Any) -> int:\n    return a\n'],
    ['tests', 'a.rs', 'fn f() {}\n', 'fn f() {}\n#[cfg(test)]\nmod tests { fn g() { f() } }\n'],
  ])('%s only, and so no break, in %s: %j', async (what, path, oldText, newText) => {
    expect(await whatChanged({ path, oldText, newText })).toBe(what);
    expect(await listed(path, oldText, newText)).toEqual([]);
  });

  test.each([
    ['a.js', 'x = (a + b) * c', 'x = a + b * c'],
    ['a.js', 'function f() { return a }', 'function f() { return\na }'],
    ['a.js', "x = 'a b'", "x = 'a  b'"],
    ['a.js', 'x = [a,,]', 'x = [a,]'],
    ['a.py', 'if a:\n    b()\n    c()\n', 'if a:\n    b()\nc()\n'],
    ['a.py', 'x = (a,)\n', 'x = (a)\n'],
    ['a.py', 'x = not (a or b)\n', 'x = not a or b\n'],
    ['a.go', 'package a\n//go:embed a\nvar x = true\n', 'package a\n//go:embed b\nvar x = true\n'],
    ['a.go', 'package a\nvar x = true\n', 'package a\nvar x = xxxx\n'],
    ['a.rs', 'fn f() -> u8 { g() }', 'fn f() -> u8 { g(); }'],
    ['a.c', '#define A 1\n', '#define A 2\n'],
    ['a.bin', '\0a', '\0b'],
  ])('code, in %s: %j', async (path, oldText, newText) => {
    expect(await whatChanged({ path, oldText, newText })).toBe('code');
  });
});
