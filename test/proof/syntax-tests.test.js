import { expect, test } from 'vitest';
import { kindOfFile } from '../../src/core/proof/kinds-of-file.ts';
import { withInlineTests } from '../../src/proof/syntax/inline-tests.ts';
import { testsIn } from '../../src/proof/syntax/tests.ts';

const listed = async (path, text) =>
  (await testsIn(path, text)).map(
    ({ names, line, endLine, generated, skipped }) =>
      `${line}-${endLine} ${names.join(' > ')}${generated ? ' (generated)' : ''}${skipped ? ' (skipped)' : ''}`,
  );

test('tests in JavaScript', async () => {
  const text = `describe('cart', () => {
  it('isn\\'t empty', () => {
    /a/.test('a');
  });
  it.skip('waits', () => {});
  test.each([1, 2])('adds %i', (n) => {});
});
test('parent', { skip: true }, async (t) => {
  await t.test('child', () => {});
});
tape(name, function (t) {});
xdescribe('old', () => { specify('x', check); });
`;
  expect(await listed('a.test.ts', text)).toEqual([
    "2-4 cart > isn't empty",
    '5-5 cart > waits (skipped)',
    '6-6 cart > adds %i (generated)',
    '8-10 parent (skipped)',
    '9-9 parent > child (skipped)',
    '11-11 name (generated)',
    '12-12 old > x (skipped)',
  ]);
});

test('tests in Python', async () => {
  const text = `class Cart(unittest.TestCase):
    def setUp(self): pass
    @unittest.skip("later")
    def test_a(self):
        def test_inner(): pass

@pytest.mark.parametrize("n", [1])
async def test_b(n):
    assert n
`;
  expect(await listed('test_a.py', text)).toEqual(['4-5 Cart > test_a (skipped)', '8-9 test_b (generated)']);
});

test('tests in Go', async () => {
  const text = `package a
func TestMain(m *testing.M) {}
func Testify() {}
func TestA(t *testing.T) {
	t.Run("one", func(t *testing.T) { t.Skip() })
	t.Run(c.name, func(t *testing.T) {})
}
`;
  expect(await listed('a_test.go', text)).toEqual([
    '4-7 TestA',
    '5-5 TestA > one (skipped)',
    '6-6 TestA > c.name (generated)',
  ]);
});

test('tests in Rust', async () => {
  const text =
    '#[cfg(test)]\nmod tests {\n  fn help() {}\n  #[test] fn a() {}\n  #[tokio::test] #[ignore] async fn b() {}\n}';
  expect(await listed('lib.rs', text)).toEqual(['4-4 tests > a', '5-5 tests > b (skipped)']);
});

test.each([
  ['a.js', "test('a', () => { is(f('x'), 1) })", 'it.skip("b", () => {\n  // Why.\n  is(f("x"), 1);\n});'],
  [
    'a.py',
    'def test_a():\n  assert f(1)\n',
    'class T:\n    @skip\n    def test_b():\n        "Why."\n        assert f(1)\n',
  ],
  ['a.go', 'package a\nfunc TestA(t *T) { f(1) }', 'package a\nfunc TestB(t *T) {\n\tf(1) // Why.\n}'],
  ['a.rs', '#[test] fn a() { f(1); }', 'mod m {\n#[test]\n#[ignore]\nfn b() {\n  f(1); // Why.\n}\n}'],
])('a digest in %s follows what a test does, and nothing else', async (path, text, same) => {
  const digest = async (source) => (await testsIn(path, source))[0].digest;
  expect(await digest(`\ufeff${same.replaceAll('\n', '\r\n')}`)).toBe(await digest(text));
  expect(await digest(text.replace('1', '2'))).not.toBe(await digest(text));
});

test('the code of one Rust file is joined with the inline tests of another', async () => {
  const old = 'fn f() -> u8 { 1 }\nimpl A {\n}\n/// Old.\n#[cfg(test)]\nmod tests { fn old() {} }\n';
  const now = 'fn f() -> u8 { 2 }\nimpl A {\n#[cfg(test)] fn peek() {}\n}\n#[cfg(test)]\nmod tests { fn new() {} }\n';
  expect(await withInlineTests('a.rs', old, now)).toBe(
    'fn f() -> u8 { 1 }\nimpl A {\n\n#[cfg(test)] fn peek() {}\n}\n#[cfg(test)]\nmod tests { fn new() {} }\n',
  );
  expect(await withInlineTests('a.rs', now, old)).toBe(
    'fn f() -> u8 { 2 }\nimpl A {\n\n}\n/// Old.\n#[cfg(test)]\nmod tests { fn old() {} }\n',
  );
  expect(await withInlineTests('a.rs', 'fn f( {', now)).toBeUndefined();
});

test.each(
  Object.entries({
    code: 'src/a.ts src/docs/a.js lib/contest.py src/latest.go bin/tool data/words.json src/config.ts src/history.ts',
    test: 'test/a.js a.spec.tsx typings/index.test-d.ts a_test.go pkg/test_a.py src/tests.rs tests/data/a.md test.js',
    docs: 'README.md LICENSE-MIT docs/conf.py CHANGES.rst',
    manifest: 'package.json web/pnpm-lock.yaml go.sum Cargo.toml requirements-dev.txt',
    config: '.gitignore tsconfig.build.json vite.config.ts .github/workflows/ci.yml tests/conftest.py Dockerfile',
    styles: 'src/a.scss public/logo.svg',
  }),
)('these files are %s', (kind, paths) => {
  expect(paths.split(' ').filter((path) => kindOfFile(path) !== kind)).toEqual([]);
});
