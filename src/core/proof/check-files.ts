/** The files that a check is made of: its tests, its tools' settings, and the scripts that its command calls. */

import type { CheckConfig } from '../model.ts';
import { matcherOf } from '../scope.ts';
import { callsOf, type Project, pathFrom } from './commands.ts';
import { kindOfFile } from './kinds-of-file.ts';

/** The files that steer the test runners, in whatever folder. Of a manifest, only the test settings count. */
const RUNNER_SETTINGS = [
  'package.json',
  '.npmrc',
  '{vitest,jest}.{config,workspace,setup}.*',
  '.mocharc.*',
  'conftest.py',
  '{,.}pytest.{ini,toml}',
  '{pyproject.toml,setup.cfg,tox.ini,noxfile.py}',
  'Cargo.toml',
  '{.rspec,Rakefile}',
].map((name) => `**/${name}`);

/** The tools that read code without running it, with the names of their settings. */
const LINTERS: [command: RegExp, settings: string[]][] = [
  [/\b(eslint|xo|standard)\b/, ['.eslint{rc,rc.*,ignore}', 'eslint.config.*']],
  [/\bbiome\b/, ['biome.json*']],
  [/\bprettier\b/, ['.prettier{rc,rc.*,ignore}', 'prettier.config.*']],
  [/\btsc\b/, ['tsconfig*.json']],
  [/\b(ruff|flake8|mypy|pyright|black)\b/, ['{,.}ruff.toml', '.flake8', '{,.}mypy.ini', 'pyrightconfig.json']],
  [/\b(golangci-lint|gofmt|go vet)\b/, ['.golangci.*']],
  [/\bcargo (clippy|fmt|check)\b/, ['{,.}{clippy,rustfmt}.toml']],
];

const STARTS_RUNNER = /\b(vitest|jest|_?mocha|py\.?test|borp|go test|cargo t(est)?|(node|tsx)\b.*\b(tests?|spec))\b/;

export interface CheckFiles {
  has(path: string): boolean;
  /** Whether the command names this file, which the project lacked. Without it, the check could only fail. */
  awaited(path: string): boolean;
  /** Whether the check looks as if it gives a result for each test. Only a run can tell for sure. */
  mayReport: boolean;
}

/** `project` is the code before the work, so that work cannot take a file out of the check. `files` adds to the result. */
export function checkFilesOf({ run, files = [], report }: CheckConfig, project: Project): CheckFiles {
  const { commands, scripts, folders } = callsOf(run, project);
  const linters = LINTERS.filter(([name]) => commands.some((command) => name.test(command)));
  const runsTests = commands.length === 0 || commands.some((command) => !linters.some(([name]) => name.test(command)));
  const isSetting = matcherOf([
    ...(runsTests ? RUNNER_SETTINGS : []),
    ...linters.flatMap(([, settings]) => settings.map((name) => `**/${name}`)),
  ]);
  const isInReach = (path: string) =>
    !path.includes('/') || folders.some((folder) => folder === '' || path.startsWith(`${folder}/`));
  const isInferred = (path: string) =>
    scripts.includes(path) || (isInReach(path) && (isSetting(path) || (runsTests && kindOfFile(path) === 'test')));
  const [isListed, isNotExcluded] = [matcherOf(files), matcherOf(['**', ...files])];
  const named = commands
    .flatMap((command) => command.split(' '))
    .flatMap((word) => folders.map((folder) => pathFrom(folder, word)));
  return {
    has: (path) => isListed(path) || (isInferred(path) && isNotExcluded(path)),
    awaited: (path) => named.includes(path) && !project.paths.has(path),
    mayReport: !!report?.length || commands.some((command) => STARTS_RUNNER.test(command)),
  };
}
