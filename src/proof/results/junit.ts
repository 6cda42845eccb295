/** Reads one file in the JUnit format, in the dialects that common tools write. */

import { resolve } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import type { RunnerOutput } from './read-records.ts';
import type { RecordedProblem, RecordedTest } from './records.ts';

const childrenOf = (element: XmlElement, ...names: string[]) =>
  element.children.filter((child): child is XmlElement => child instanceof XmlElement && names.includes(child.name));

function messageOf({ attributes: { type = '', message }, text }: XmlElement): string {
  const words = message?.trim() || text.trim();
  return /(?:Error|Exception|Failure)$/.test(type) && !words.startsWith(type) ? `${type}: ${words}` : words;
}

function testOf(element: XmlElement, suites: XmlElement[], cwd: string): RecordedTest {
  const { name = '', classname, line, status = '' } = element.attributes;
  const file = [...suites, element].findLast(({ attributes }) => attributes.file)?.attributes.file;
  const groups = [...suites.map(({ attributes }) => attributes.name), classname];
  const test = {
    file: file ? resolve(cwd, file) : '',
    names: [...new Set(groups.filter((group): group is string => Boolean(group))), name],
    line: /^[1-9]\d{0,8}$/.test(line ?? '') ? Number(line) : undefined,
  };
  const [failure] = childrenOf(element, 'failure', 'error');
  if (failure) {
    const otherwise = failure.name === 'failure' ? 'assertion' : 'error';
    return { ...test, status: 'failed', message: messageOf(failure), otherwise };
  }
  if (/^fail/.test(status)) return { ...test, status: 'failed' };
  if (childrenOf(element, 'skipped').length || /^(?:notrun|disabled|skipped)$/.test(status))
    return { ...test, status: 'skipped' };
  return { ...test, status: 'passed', flaky: childrenOf(element, 'flakyFailure', 'flakyError').length > 0 };
}

/** Colours and other control characters are not allowed in XML, and many tools write them all the same. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to take out
const NOT_XML = /(?:\x1b|&#27;|&#x1[bB];)(?:\[[\d;]*m)?|[\0-\x08\v\f\x0e-\x1f]/g;

const hasLastTag = (text: string) =>
  text.trimEnd().endsWith(text.includes('<testsuites') ? '</testsuites>' : '</testsuite>');

/** `file` is the report's own path, and `cwd` the folder from which it names test files. */
export function parseJUnit(text: string, file: string, cwd: string): RunnerOutput {
  const tests: RecordedTest[] = [];
  const problems: RecordedProblem[] = [];
  const visit = (element: XmlElement, outer: XmlElement[]) => {
    const suites = element.name === 'testsuite' ? [...outer, element] : outer;
    for (const each of childrenOf(element, 'testcase')) tests.push(testOf(each, suites, cwd));
    for (const each of childrenOf(element, 'error', 'failure'))
      problems.push({ kind: 'load_failed', file, message: messageOf(each) });
    for (const each of childrenOf(element, 'testsuite', 'testsuites')) visit(each, suites);
  };
  try {
    const { root } = parseXml(text.replace(NOT_XML, ''));
    if (!root || !/^testsuites?$/.test(root.name)) throw new Error('It has no <testsuite>.');
    visit(root, []);
    const { failures, errors } = root.attributes;
    if ((Number(failures) > 0 || Number(errors) > 0) && !problems.length && !tests.some((t) => t.status === 'failed'))
      problems.push({ kind: 'malformed', file, message: 'It counts failures, and names none.' });
    return { runner: 'junit', tests, problems };
  } catch (error) {
    const [reason = ''] = (error as Error).message.split('\n');
    const isUnfinished = /^\s*(?:$|<\?xml|<testsuite)/.test(text) && !hasLastTag(text);
    return { tests: [], problems: [{ kind: isUnfinished ? 'cut_short' : 'malformed', file, message: reason }] };
  }
}
