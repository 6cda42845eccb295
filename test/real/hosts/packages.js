// The releases of the real hosts that the tests run, and where test/real/install.js puts them.
import { delimiter, dirname, join } from 'node:path';

/** The npm package of each program. */
export const PACKAGES = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  codex: '@openai/codex@0.177.3',
  gemini: '@google/gemini-cli@0.72.0',
  opencode: 'opencode-ai@1.19.5',
  copilot: '@github/copilot@1.0.102',
  pi: '@earendil-works/pi-coding-agent@1.10.0',
  'claude-agent-acp': '@agentclientprotocol/claude-agent-acp@0.101.0',
  'codex-acp': '@agentclientprotocol/codex-acp@2.13.0',
  opencode2: '@opencode/cli@2.2.5',
};

export const HOSTS_FOLDER = process.env.LOOPX_TEST_HOSTS ?? '/var/tmp/loopx-hosts';
export const NODE_FOLDER = join(HOSTS_FOLDER, 'node');

/** Where the hosts are looked for. The machine's own PATH is left out, so that no test runs a person's own copy. */
export const HOST_PATH = [
  process.env.LOOPX_TEST_HOST_PATH,
  join(NODE_FOLDER, 'bin'),
  ...Object.keys(PACKAGES).map((name) => join(HOSTS_FOLDER, name, 'node_modules/.bin')),
]
  .filter(Boolean)
  .join(delimiter);

/** The PATH of a real host: the hosts, then Node and the system's tools. */
export const SEALED_PATH = [HOST_PATH, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
