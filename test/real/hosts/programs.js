// How to point each real host at the scripted model: an empty environment, a scratch home, no telemetry or updates.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Dollars for a million tokens, for hosts that take their prices from the user's settings. */
const PRICES = { input: 3, output: 15 };

/** The models of those hosts. The first is their usual one. */
const MODELS = ['m', 'large'];

function write(home, path, content) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
}

function opencode(home, url) {
  const mock = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${url}/v1`, apiKey: 'none' },
    models: Object.fromEntries(MODELS.map((id) => [id, { cost: PRICES, limit: { context: 200_000, output: 8000 } }])),
  };
  write(home, '.config/opencode/opencode.json', {
    provider: { mock },
    model: 'mock/m',
    autoupdate: false,
    share: 'disabled',
  });
  return {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  };
}

const SET_UP = {
  claude(home, url, project) {
    write(home, '.claude.json', {
      hasCompletedOnboarding: true,
      projects: { [project]: { hasTrustDialogAccepted: true } },
    });
    return {
      ANTHROPIC_BASE_URL: url,
      // Claude Code reports a usage limit and its reset only to a subscriber.
      CLAUDE_CODE_OAUTH_TOKEN: 'none',
      ENABLE_TOOL_SEARCH: 'false',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    };
  },
  codex(home, url, project) {
    const config = `model = "m"
model_provider = "mock"
check_for_update_on_startup = false
mcp_optional_startup_grace_ms = 30000
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses" }
projects.${JSON.stringify(project)}.trust_level = "trusted"
`;
    write(home, '.codex/config.toml', config);
  },
  gemini(home, url, project) {
    write(home, '.gemini/settings.json', {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      // With a base URL and no chosen way to sign in, Gemini CLI refuses to start outside ACP.
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
    });
    write(home, '.gemini/trustedFolders.json', { [project]: 'TRUST_FOLDER' });
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'none' };
  },
  copilot(home, url, project) {
    write(home, '.copilot/config.json', { trustedFolders: [project] });
    return {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'm',
    };
  },
  opencode,
  opencode2: opencode,
  pi(home, url, project) {
    const mock = {
      baseUrl: `${url}/v1`,
      api: 'openai-completions',
      apiKey: 'none',
      models: MODELS.map((id) => ({ id, cost: { ...PRICES, cacheRead: 0, cacheWrite: 0 } })),
    };
    write(home, '.pi/agent/models.json', { providers: { mock } });
    write(home, '.pi/agent/settings.json', {
      defaultProvider: 'mock',
      defaultModel: 'm',
      compaction: { keepRecentTokens: 1 },
    });
    write(home, '.pi/agent/trust.json', { [project]: true });
    return { PI_OFFLINE: '1', PI_TELEMETRY: '0' };
  },
  dsh: (_home, url) => ({ DEEPSEEK_BASE_URL: `${url}/v1`, DEEPSEEK_API_KEY: 'none', DSH_TELEMETRY_DISABLED: '1' }),
};

/** The whole environment of `program`, for a person who has trusted `project`. */
export function sealed(program, { home, url, project, path }) {
  write(home, '.gitconfig', '[user]\nname = maintainer\nemail = maintainer@example.com\n');
  const proxy = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost' };
  return { HOME: home, PATH: path, DO_NOT_TRACK: '1', ...proxy, ...SET_UP[program](home, url, project) };
}
