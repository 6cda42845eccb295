import { expect, test } from 'vitest';
import { bundledPackages, notices } from '../../scripts/notices.js';
import { world } from '../support/world.js';

function installed(name, files) {
  const manifest = JSON.stringify({ name, version: '1.0.0', license: 'MIT' });
  return world().home.write({ 'package.json': manifest, ...files }).dir;
}

test('a package is listed when some of its code is in a chunk', () => {
  const modules = {
    '/p/src/own.ts': { renderedLength: 9 },
    '/p/node_modules/unused/index.js': { renderedLength: 0 },
    '/p/node_modules/a/one.js': { renderedLength: 9 },
    '/p/node_modules/a/two.js': { renderedLength: 9 },
    'C:\\p\\node_modules\\a\\node_modules\\@scope\\b\\lib\\index.js': { renderedLength: 9 },
  };
  expect(bundledPackages([{ modules }])).toEqual(['/p/node_modules/a', 'C:/p/node_modules/a/node_modules/@scope/b']);
});

test('each distinct text stands once, after the packages and copyright lines that it covers', () => {
  const text = notices([
    installed('c', { 'licence.md': 'Copyright 2003 C\r\nUse it\r\nfreely.' }),
    installed('b', { LICENSE: 'Copyright 2002 B\nUse it with care.' }),
    installed('a', { LICENSE: 'MIT License\n\nCopyright 2001 A\n\nUse it freely.' }),
  ]);
  expect(text.split(/\n-+\n\n/).slice(1)).toEqual([
    'a 1.0.0, MIT\n  Copyright 2001 A\nc 1.0.0, MIT\n  Copyright 2003 C\n\nUse it freely.\n',
    'b 1.0.0, MIT\n  Copyright 2002 B\n\nUse it with care.\n',
  ]);
});

test('a package with no licence text stops the build', () => {
  expect(() => notices([installed('bare', { NOTICE: 'Thanks to all.' })])).toThrow(/bare 1.0.0 is bundled, but has no/);
});
