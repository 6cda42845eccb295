// biome-ignore-all lint/style/noProcessEnv: this runs in the check's processes, whose environment it changes
import { delimiter, join } from 'node:path';
import { PRELOAD, PROGRAMS, PYTHON, preloadOption } from '../records.ts';
import { FOLDER } from './recorder.ts';

const entriesOf = (name: string) => process.env[name]?.split(delimiter) ?? [];

function set(name: string, value: string | undefined) {
  if (value) process.env[name] = value;
  else delete process.env[name];
}

function takeOut(name: string, folder: string) {
  const others = entriesOf(name).filter((entry) => entry !== folder);
  set(name, others.join(delimiter));
}

/** Gives the tests the environment that they would have without loopx. So a runner that a test starts records nothing. */
export function hideFromTests() {
  set('NODE_OPTIONS', process.env.NODE_OPTIONS?.replace(preloadOption(join(FOLDER, PRELOAD)), '').trim());
  takeOut('PYTHONPATH', join(FOLDER, PYTHON));
  takeOut('PATH', join(FOLDER, PROGRAMS));
}

/** The wrapper of `node` takes the wrappers off PATH, and the scripts that npm runs still need them. */
export function keepWrappersOnPath() {
  const folder = join(FOLDER, PROGRAMS);
  if (!entriesOf('PATH').includes(folder)) set('PATH', [folder, ...entriesOf('PATH')].join(delimiter));
}

/** Whether `node --test` started this process to run one file. */
export const runsOneTestFile = () => Boolean(process.env.NODE_TEST_CONTEXT);
