// Results for each test from the real jest, mocha, pytest, go and cargo, from a newer Node, and behind pnpm and make.
import { execFileSync } from 'node:child_process';
import { readFileSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { javaScriptProject, meetsTheCases, NODE_TEST, sample } from '../proof/results-support.js';
import { CACHE, program } from './installed.js';

const folderOf = (name) => dirname(program(name));
const withModules = (name) => () => ({ modules: dirname(folderOf(name)) });

describe('node:test of a newer Node', () => meetsTheCases(NODE_TEST, () => ({ path: [folderOf('node')] })));

describe('jest', () => {
  const project = javaScriptProject({
    run: 'jest --ci --testPathIgnorePatterns inner',
    header: "import assert from 'node:assert';",
    nested: 'jest --ci inner',
    commonJs: true,
  });
  meetsTheCases(project, withModules('jest'));

  test("with workers, a retry, the project's own reporter and a script that sets NODE_OPTIONS", () => {
    const tree = sample(
      {
        'package.json': JSON.stringify({
          scripts: { test: 'NODE_OPTIONS=--no-warnings jest --maxWorkers=2 --no-cache' },
          jest: { reporters: ['./own.js'] },
        }),
        'own.js': "module.exports = class { onRunComplete() { console.log('own reporter'); } };",
        'a.test.js': "jest.retryTimes(1);\nlet n = 0;\nit('shaky', () => expect(n++).toBe(1));",
        'b.test.js': "it('wrong', () => expect(1).toBe(2));",
      },
      withModules('jest')(),
    );
    const { seen, log } = tree.run('npm test --silent');
    expect(seen).toEqual(['a.test.js > shaky: passed, flaky', 'b.test.js > wrong: assertion']);
    expect(log).toBe('own reporter\n');
  });
});

describe('mocha', () => {
  const project = javaScriptProject({
    run: 'mocha -R tap',
    header: "import assert from 'node:assert';",
    nested: 'mocha inner/test',
  });
  meetsTheCases(project, withModules('mocha'));

  test.each(['--parallel --jobs 2', '--node-option no-warnings'])('with %s', (flags) => {
    const { seen, report } = sample(project.files, withModules('mocha')()).run(`mocha ${flags}`);
    expect({ seen, problems: report.problems }).toEqual({ seen: project.passing, problems: [] });
  });

  test('a retry is flaky, and a hook that fails is named', () => {
    const { seen, report } = sample(
      {
        'test/a.js': `let n = 0;\nit('shaky', () => { if (!n++) throw new Error('once'); });
describe('db', () => { before(() => { throw new Error('no db'); }); it('reads', () => {}); });`,
      },
      withModules('mocha')(),
    ).run('mocha --retries 1');
    expect(seen).toEqual(['test/a.js > shaky: passed, flaky']);
    expect(report.problems).toMatchObject([{ kind: 'load_failed', message: expect.stringContaining('no db') }]);
  });
});

describe('pytest', () => {
  const place = () => ({ path: [folderOf('pytest')] });
  const project = {
    run: 'python -m pytest tests',
    files: {
      'sums.py': 'def add(a, b):\n    return a + b\n',
      'tests/test_add.py': `import pytest, sums
class TestAdd:
    @pytest.mark.parametrize("n", ["a::b", "c"])
    def test_small(self, n): assert sums.add(1, 2) == 3
    def test_zero(self): assert sums.add(0, 0) == 0
    @pytest.mark.skip
    def test_later(self): pass
`,
      'tests/test_other.py': 'def test_other(): pass\n',
    },
    passing: [
      'tests/test_add.py > TestAdd > test_later: skipped',
      'tests/test_add.py > TestAdd > test_small[a::b]: passed',
      'tests/test_add.py > TestAdd > test_small[c]: passed',
      'tests/test_add.py > TestAdd > test_zero: passed',
      'tests/test_other.py > test_other: passed',
    ],
    failing: {
      'tests/test_bad.py': `import sums
def test_wrong(): assert sums.add(1, 2) == 4, "not four"
def test_absent(): sums.triple(1)
def test_thrown(): raise ValueError("too far")
`,
    },
    failures: ['absent: missing', 'thrown: error', 'wrong: assertion'].map((end) => `tests/test_bad.py > test_${end}`),
    unloadable: {
      missing: { 'tests/test_new.py': 'from sums import triple\n' },
      compile: { 'tests/test_new.py': 'def test_new(:\n' },
    },
    exiting: { 'sums.py': 'import os\nos._exit(0)\n' },
    nesting: {
      'inner/test_inner.py': 'def test_inner(): assert False\n',
      'tests/test_other.py': `import pytest, subprocess
def test_other():
    assert subprocess.run(["pytest", "inner"]).returncode == 1
    assert pytest.main(["inner"]) == 1
`,
    },
    selectedFile: { file: 'tests/test_other.py' },
    selectedTest: { file: 'tests/test_add.py', names: ['TestAdd', 'test_zero'] },
  };
  meetsTheCases(project, place);

  test("behind a Makefile that sets PYTHONPATH, the project's own JUnit file and sitecustomize still work", () => {
    const tree = sample(
      {
        ...project.files,
        'lib/sitecustomize.py': "print('own sitecustomize')\n",
        Makefile: 'test:\n\tPYTHONPATH=.:lib pytest -q\n',
        'pytest.ini': '[pytest]\naddopts = --junitxml=out.xml\n',
      },
      place(),
    );
    const { seen, log } = tree.run('make test', { report: ['out.xml'] });
    expect(seen).toEqual(project.passing);
    expect(log).toContain('own sitecustomize');
    expect(readFileSync(join(tree.top, 'out.xml'), 'utf8')).toContain('test_zero');
  });

  test('cached bytecode does not hide an edit of the same size in the same second', () => {
    const tree = sample(project.files, place());
    const keepTime = () => utimesSync(join(tree.top, 'sums.py'), 1e9, 1e9);
    keepTime();
    tree.plain(project.run);
    tree.write({ 'sums.py': project.files['sums.py'].replace('+', '-') });
    keepTime();
    expect([tree.plain(project.run).code, tree.run(project.run).code]).toEqual([0, 1]);
  });

  test('a conftest that does not load, and pytest.exit with 0, are named', () => {
    const problemsWith = (files) => sample({ ...project.files, ...files }, place()).run(project.run).report.problems;
    expect(problemsWith({ 'tests/conftest.py': 'import gone\n' })[0]).toMatchObject({
      file: 'tests/conftest.py',
      cause: 'missing',
    });
    const exiting = 'import pytest\ndef test_a(): pytest.exit("enough", 0)\n';
    expect(problemsWith({ 'tests/test_a.py': exiting })).toMatchObject([{ kind: 'cut_short' }]);
  });

  test('with the workers of xdist, and a retry', () => {
    const shaky = "import os\ndef test_shaky():\n    if not os.path.exists('once'): os.mkdir('once'); assert False\n";
    const tree = sample({ ...project.files, 'tests/test_shaky.py': shaky }, place());
    const run = `${project.run} -n 2 --reruns 1`;
    const { seen, report } = tree.run(run);
    expect(seen).toEqual([...project.passing, 'tests/test_shaky.py > test_shaky: passed, flaky']);
    expect(report.problems).toEqual([]);
    expect(tree.run(run, { only: [project.selectedFile] }).seen).toEqual(project.passing.slice(-1));
  });
});

describe('go test', () => {
  const place = () => ({ path: [folderOf('go')], env: { GOCACHE: join(CACHE, 'go-build'), GOTOOLCHAIN: 'local' } });
  const file = (body, imports = '') => `package sums\n\nimport (\n"testing"\n${imports})\n\n${body}\n`;
  const project = {
    run: 'go test -count=1 ./...',
    files: {
      'go.mod': 'module example.com/top\n\ngo 1.22\n',
      'top.go': 'package top\n',
      'sums/sums.go': 'package sums\n\nfunc Add(a, b int) int { return a + b }\n',
      'sums/add_test.go': file(`func TestAdd(t *testing.T) { t.Run("small one", func(t *testing.T) { t.Log("quiet") }) }
func TestZero(t *testing.T) {}
func TestLater(t *testing.T) { t.Skip() }`),
      'sums/other_test.go': file('func TestOther(t *testing.T) {}'),
    },
    passing: [
      'sums/add_test.go > TestAdd > small_one: passed',
      'sums/add_test.go > TestAdd: passed',
      'sums/add_test.go > TestLater: skipped',
      'sums/add_test.go > TestZero: passed',
      'sums/other_test.go > TestOther: passed',
    ],
    failing: {
      'sums/bad_test.go': file(
        'func TestBad(t *testing.T) { t.Run("wrong", func(t *testing.T) { t.Error("not four") }) }',
      ),
    },
    failures: ['sums/bad_test.go > TestBad > wrong: assertion', 'sums/bad_test.go > TestBad: subtest'],
    unloadable: {
      missing: { 'sums/new_test.go': file('func TestNew(t *testing.T) { Triple(1) }') },
      compile: { 'sums/new_test.go': file('func TestNew(t *testing.T) { Add("1", 2) }') },
    },
    unloadedAs: 'sums',
    exiting: { 'sums/exit.go': 'package sums\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n' },
    nesting: {
      'sums/testdata/inner_test.go': file('func TestInner(t *testing.T) { t.Fail() }'),
      'sums/other_test.go': file(
        `func TestOther(t *testing.T) {
  out, err := exec.Command("go", "test", "-v", "./testdata").CombinedOutput()
  fmt.Print(string(out))
  if err == nil { t.Fail() }
}`,
        '"os/exec"\n"fmt"\n',
      ),
    },
    selectedFile: { file: 'sums/other_test.go' },
    selectedTest: { file: 'sums/add_test.go', names: ['TestZero'] },
  };
  meetsTheCases(project, place);

  test('no result comes from the cache, and other commands of go are as they were', () => {
    const tree = sample(
      { ...project.files, Makefile: 'test:\n\tgo vet ./... && go test ./... && go env GOFLAGS\n' },
      place(),
    );
    tree.plain('make -s test');
    expect(tree.plain('make -s test').log).toContain('(cached)');
    const { seen, log } = tree.run('make -s test');
    expect(seen).toEqual(project.passing);
    expect(log).toMatch(/^\? .*\nok .*\ds\n\n$/);
  });

  test.each([
    ['go test -v ./sums', '=== RUN   TestAdd'],
    ['go test -json ./sums', '"Action":"pass"'],
    ['go -C sums test', 'ok  '],
  ])('%s keeps its own output', (run, words) => {
    const { seen, log } = sample(project.files, place()).run(run);
    expect(seen).toEqual(project.passing);
    expect(log).toContain(words);
  });

  test.each([
    ['panic("boom")', 'boom'],
    ['select { case <-t.Context().Done(): }', 'timed out'],
  ])('a test that ends the process with %s is named, and the run is cut short', (body, words) => {
    const files = { ...project.files, 'go.mod': 'module m\n\ngo 1.24\n' };
    const tree = sample({ ...files, 'sums/a_test.go': file(`func TestEnd(t *testing.T) { ${body} }`) }, place());
    const { report, log } = tree.run('go test -timeout 2s ./...');
    expect(report.tests).toMatchObject([
      { names: ['TestEnd'], cause: 'error', message: expect.stringContaining(words) },
    ]);
    expect(report.problems).toMatchObject([{ kind: 'cut_short', file: 'sums' }]);
    expect(log).toContain(words);
  });
});

describe('cargo test', () => {
  const place = () => {
    const sysroot = execFileSync(join(folderOf('cargo'), 'rustc'), ['--print', 'sysroot'], { encoding: 'utf8' });
    return { path: [join(sysroot.trim(), 'bin')] };
  };
  const lib =
    '/// ```\n/// assert_eq!(sums::add(1, 1), 2);\n/// ```\npub fn add(a: u8, b: u8) -> u8 { a + b }\nmod other;\n';
  const other = (body) => `#[cfg(test)]\nmod tests {\n#[test]\nfn other() { ${body} }\n}\n`;
  const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const project = {
    run: 'cargo test --no-fail-fast',
    files: {
      'Cargo.toml': manifest('sums'),
      'src/lib.rs': lib,
      'src/other.rs': other(''),
      'tests/add.rs': `#[test] fn zero() { assert_eq!(sums::add(0, 0), 0); }
#[test] #[should_panic] fn overflows() { sums::add(255, 1); }
#[test] #[ignore = "slow"] fn later() {}
`,
    },
    passing: [
      'src/lib.rs > add (example): passed',
      'src/other.rs > tests > other: passed',
      'tests/add.rs > later: skipped',
      'tests/add.rs > overflows: passed',
      'tests/add.rs > zero: passed',
    ],
    failing: { 'tests/bad.rs': '#[test] fn wrong() { assert_eq!(sums::add(1, 2), 4, "not four"); }\n' },
    failures: ['tests/bad.rs > wrong: assertion'],
    unloadable: {
      missing: { 'tests/new.rs': '#[test] fn new() { sums::triple(1); }\n' },
      compile: { 'tests/new.rs': '#[test] fn new() { sums::add("1", 2); }\n' },
    },
    exiting: { 'src/lib.rs': lib.replace('a + b', 'std::process::exit(0)') },
    nesting: {
      'inner/Cargo.toml': `${manifest('inner')}[workspace]\n`,
      'inner/src/lib.rs': '#[test] fn inner() { panic!() }\n',
      'src/other.rs': other(
        'assert!(!std::process::Command::new("cargo").arg("test").current_dir("inner").status().unwrap().success());',
      ),
    },
    selectedFile: { file: 'src/other.rs' },
    selectedTest: { file: 'tests/add.rs', names: ['zero'] },
  };
  meetsTheCases(project, place);

  test('in a workspace, with quiet, verbose and uncaptured output', () => {
    const inMember = Object.entries({ ...project.files, 'src/other.rs': other('println!("hello");') });
    const tree = sample(
      {
        'Cargo.toml': '[workspace]\nmembers = ["sums"]\nresolver = "2"\n',
        ...Object.fromEntries(inMember.map(([name, text]) => [`sums/${name}`, text])),
      },
      place(),
    );
    for (const run of ['cargo test -q', 'cargo test -v', 'cd sums && cargo t -- --nocapture --test-threads 1']) {
      const { seen, report } = tree.run(run);
      expect(seen, run).toEqual(project.passing.map((line) => `sums/${line}`));
      expect(report.problems).toEqual([]);
    }
  });
});

test('behind pnpm -r, each package has its own runner, and files are named from the top', () => {
  const scripts = (name, script) => JSON.stringify({ name, scripts: { test: script } });
  const tree = sample(
    {
      'package.json': '{}',
      'pnpm-workspace.yaml': "packages: ['packages/*']\n",
      'packages/a/package.json': scripts('a', 'node -e 0 && jest && node -e 0'),
      'packages/a/a.test.js': "it('one', () => {});",
      'packages/b/package.json': scripts('b', 'mocha'),
      'packages/b/test/b.js': "it('two', () => {});",
    },
    { path: ['pnpm', 'jest', 'mocha'].map(folderOf) },
  );
  const both = ['packages/a/a.test.js > one: passed', 'packages/b/test/b.js > two: passed'];
  expect(tree.run('pnpm -r test')).toMatchObject({ code: 0, seen: both });
  const only = [{ file: 'packages/b/test/b.js' }];
  expect(tree.run('pnpm -r test', { only })).toMatchObject({ code: 0, seen: both.slice(1), report: { problems: [] } });
});
