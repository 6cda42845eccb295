import { test } from 'vitest';
import { wholeNight } from './night.js';

const FILES = {
  'package.json': '{ "name": "units", "main": "index.js" }\n',
  'index.js': 'exports.toMetres = (feet) => feet * 0.3048;\n',
  'test/index.js': "require('assert').equal(require('..').toMetres(10), 3.048);\n",
  'run-tests.js': "for (const name of require('fs').readdirSync('test')) require('./test/' + name);\n",
};

test('a night with a conflict, a clash, a flaky check, a limit, a hang, a question and a kill ends in one merge', () =>
  wholeNight({ files: FILES, test: 'node run-tests.js' }));
