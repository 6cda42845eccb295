// The outside programs that these tests run, and where test/real/install.js puts them.
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

/** Outside the repository, and outside /tmp, where Codex refuses to put its sandbox helper. */
export const CACHE = process.env.LOOPX_TEST_CACHE ?? '/var/tmp/loopx-programs';

/** The npm package of each agent host. */
export const NPM_PACKAGES = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  codex: '@openai/codex@0.177.3',
  gemini: '@google/gemini-cli@0.72.0',
  opencode: 'opencode-ai@1.19.5',
  copilot: '@github/copilot@1.0.102',
  pi: '@earendil-works/pi-coding-agent@1.10.0',
  'claude-agent-acp': '@agentclientprotocol/claude-agent-acp@0.101.0',
  'codex-acp': '@agentclientprotocol/codex-acp@2.13.0',
  opencode2: '@opencode/cli@2.2.5',
  dsh: '@deepseek-ai/dsh@0.1.0-rc.8',
};

const DSH_PEERS =
  `anonymous-user-id atomic-write bash-local code-runtime compaction fs invariants output-retention sandbox
  scope session-telemetry session-title-llm shell spill subagent-in-process-driver timeout workflow`.split(/\s+/);
const DSH_PLUGINS = ['group@1.0.1', 'hmr@1.0.16', 'include@1.0.6', 'loader@1.0.2', 'timer@1.1.3'];

/** Further arguments for npm. DeepSeek Harness needs its peers named, and the releases of Cordis that it was made for. */
export const NPM_EXTRAS = {
  minimist: ['tape@5'],
  commitlint: ['@commitlint/config-conventional@19', 'husky@9'],
  dsh: [
    '--legacy-peer-deps',
    '@deepseek-ai/cordis@4.0.1',
    ...DSH_PLUGINS.map((plugin) => `@deepseek-ai/cordis-plugin-${plugin}`),
    ...DSH_PEERS.map((peer) => `@deepseek-ai/dsh-${peer}@0.1.0-rc.8`),
  ],
};

/** The conda-forge packages of each tool. Pi and Claude's ACP adapter need a newer Node than loopx does. */
export const CONDA_PACKAGES = {
  node: 'nodejs=24',
  actionlint: 'actionlint',
  zizmor: 'zizmor',
  act: 'act',
  gitea: 'gitea',
  ntfy: 'ntfy',
  pytest: 'pytest pytest-xdist pytest-rerunfailures',
  python: 'python pytest setuptools',
  go: 'go-nocgo',
  'detect-private-key': 'pre-commit-hooks',
  'pre-commit': 'pre-commit',
  uv: 'uv',
  fish: 'fish',
  zsh: 'zsh',
};

/** The npm package of each test runner, package manager and linter. */
export const NPM_TOOLS = { jest: 'jest@30', mocha: 'mocha@12', pnpm: 'pnpm@10', commitlint: '@commitlint/cli@19' };

/** These need the system's libraries. */
export const DEBIAN_PACKAGES = ['chromium', 'git-lfs', 'git-crypt'];

/** Real projects on which `loopx run` is tried, each with what its tests need. */
export const SAMPLE_PACKAGES = { minimist: 'minimist@1.2.8' };

/** The folder of an installed sample. */
export function samplePackage(name) {
  const folder = join(CACHE, name, 'node_modules', name);
  if (!existsSync(folder)) throw new Error(`${name} is not installed. Run: node test/real/install.js ${name}`);
  return folder;
}

/** The folders in which `name` is looked for. A host is never taken from PATH, so no test runs a person's own copy. */
function foldersOf(name) {
  if (name in NPM_PACKAGES || name in NPM_TOOLS) return [join(CACHE, name, 'node_modules/.bin')];
  if (name in CONDA_PACKAGES) return [join(CACHE, name, 'bin')];
  return [...DEBIAN_PACKAGES, 'cargo'].includes(name) ? process.env.PATH.split(delimiter) : [];
}

export const findProgram = (name) =>
  foldersOf(name)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** The path of an installed program. A test that needs a missing one fails. */
export function program(name) {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not installed. Run: node test/real/install.js ${name}`);
  return path;
}

/** The PATH of a real host: the hosts and their Node, then the system's tools. */
export const SEALED_PATH = [
  ...['node', ...Object.keys(NPM_PACKAGES)].flatMap(foldersOf),
  dirname(process.execPath),
  '/usr/bin',
  '/bin',
].join(delimiter);
