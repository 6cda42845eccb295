/**
 * Every Node process of a check loads this first. It waits for a test runner to show itself, and then listens to that
 * runner from inside. So the runner's own flags, config and reporters stay as they are.
 */

import Module from 'node:module';
import { isMainThread } from 'node:worker_threads';
import { keepWrappersOnPath } from './environment.ts';
import { watchJest } from './jest.ts';
import { watchMocha } from './mocha.ts';
import { watchNodeTest } from './node-test.ts';
import { watchVitest } from './vitest.ts';

const JEST = /[\\/]@jest[\\/]core[\\/]build[\\/](?:index|jest)\.js$/;
const MOCHA = /[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/;

function watchLoadedModules() {
  const modules = Module.prototype as Module & { load(file: string): void };
  const { load } = modules;
  modules.load = function (file) {
    load.call(this, file);
    if (JEST.test(file)) watchJest(this.exports);
    else if (MOCHA.test(file)) watchMocha(this.exports);
  };
}

if (isMainThread) {
  keepWrappersOnPath();
  // Inside a test file, any other runner is one that a test started.
  if (!watchNodeTest() && !watchVitest()) watchLoadedModules();
}
