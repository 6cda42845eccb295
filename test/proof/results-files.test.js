// JUnit files, and reports that are missing, cut short, huge or malformed.
import { describe, expect, test } from 'vitest';
import { showsPass } from '../../src/core/proof/results/report.ts';
import { sample } from './results-support.js';

const PASSING = '<testsuite name="s"><testcase name="a"/></testsuite>';
const withJUnit = (text, options) =>
  sample({ given: text }).run('cp given out.xml', { report: ['out.xml'], ...options });

describe('JUnit files', () => {
  test('give each test its file, groups, status, cause and line', () => {
    const { seen, report } = withJUnit(`\ufeff<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="Sums" file="src/SumsTest.java">
  <testcase classname="Sums" name="a &lt; b" line="12"/>
  <testcase name="wrong"><failure type="org.opentest4j.AssertionFailedError" message="expected: 4"/></testcase>
  <testcase name="absent"><error type="java.lang.NoSuchMethodError"><![CDATA[triple]]></error></testcase>
  <testcase name="coloured"><failure>&#27;[31mred\x1b[0m</failure></testcase>
  <testcase name="later"><skipped/></testcase>
  <testcase name="off" status="notrun"/>
  <testsuite name="inner"><testcase name="shaky"><flakyFailure message="once"/></testcase></testsuite>
</testsuite></testsuites>`);
    expect(seen.map((line) => line.replace('src/SumsTest.java > Sums > ', ''))).toEqual([
      'a < b: passed',
      'absent: missing',
      'coloured: assertion',
      'inner > shaky: passed, flaky',
      'later: skipped',
      'off: skipped',
      'wrong: assertion',
    ]);
    expect(report.tests[0].line).toBe(12);
    expect(report.tests[3].message).toBe('red');
  });

  test('are found by a glob or a folder, and one from an earlier run is not read', () => {
    const tree = sample({ given: PASSING, 'out/old.xml': PASSING.replace('"a"', '"old"') });
    for (const glob of ['out', 'out/*.xml'])
      expect(tree.run('cp given out/new.xml', { report: [glob] }).seen).toEqual(['s > a: passed']);
    expect(tree.run('true', { report: ['out'] }).report.problems).toMatchObject([{ kind: 'missing', file: 'out' }]);
  });

  test.each([
    ['', 'cut_short'],
    [PASSING.replace('</testsuite>', '<testca'), 'cut_short'],
    [PASSING.replace('</testsuite>', ''), 'cut_short'],
    ['{"passed": 1}', 'malformed'],
    ['<html></html>', 'malformed'],
    [PASSING.replace('name="s"', 'failures="2"'), 'malformed'],
    [`<!DOCTYPE a [<!ENTITY b SYSTEM "given">]>${PASSING.replace('"a"', '"&b;"')}`, 'malformed'],
    [PASSING.replace('<testcase', '<error message="no database"/><testcase'), 'load_failed'],
  ])('%j is named as %s', (text, kind) => {
    const { report } = withJUnit(text);
    expect(report.problems).toMatchObject([{ kind, file: 'out.xml' }]);
    expect(showsPass(report)).toBe(false);
  });

  test('secrets are taken out of names and messages', () => {
    const text = '<testsuite><testcase name="as hunter2"><failure message="got hunter2"/></testcase></testsuite>';
    const { report } = withJUnit(text, { mask: (words) => words.replaceAll('hunter2', '*') });
    expect(report.tests).toMatchObject([{ names: ['as *'], message: 'got *' }]);
  });
});

describe("the runners' own records", () => {
  const START = '{"start":"jest"}\n{"test":{"file":"a.js","names":["a"],"status":"passed"}}\n';
  const RECORD = '"$PYTHONPATH/../records/1"';
  const withRecord = (text) => sample({ given: text }).run(`cp given ${RECORD}`).report;

  test('are a pass when they are whole', () => expect(showsPass(withRecord(`${START}{"end":true}\n`))).toBe(true));

  test.each([
    [START, 'cut_short'],
    [`${START}{"end":tr`, 'cut_short'],
    [`${START}null\n{"end":true}\n`, 'malformed'],
    [`${START}{"test":{"names":"a","status":"passed"}}\n{"end":true}\n`, 'malformed'],
    ['{"end":true}\n', 'malformed'],
  ])('%j is named as %s', (text, kind) => expect(withRecord(text).problems).toMatchObject([{ kind }]));

  test('are missing if no runner started', () => {
    expect(sample({}).run('node -e 0').report).toMatchObject({ runners: [], problems: [{ kind: 'missing' }] });
  });

  test.each([RECORD, 'out.xml'])('a huge %s is not read', (file) => {
    const { report } = sample({}).run(`dd if=/dev/null of=${file} bs=1 seek=70000000`, { report: ['*.xml'] });
    expect(report.problems).toContainEqual(expect.objectContaining({ kind: 'huge' }));
  });
});
