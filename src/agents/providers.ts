/** The hosts of the common providers' models and sign-ins. */

import type { Env } from '../system/env.ts';

export const ANTHROPIC = ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'];

export const OPENAI = ['api.openai.com', 'auth.openai.com', 'chatgpt.com'];

export const COPILOT = ['*.githubcopilot.com', 'api.github.com'];

const GOOGLE = ['generativelanguage', 'cloudcode-pa', 'oauth2', 'aiplatform'];

/** Not all of googleapis.com, where anybody can have a bucket. */
export function google(env: Env): string[] {
  const regions = [env.GOOGLE_CLOUD_LOCATION, env.CLOUD_ML_REGION].filter(Boolean);
  return [...GOOGLE, ...regions.map((region) => `${region}-aiplatform`)].map((name) => `${name}.googleapis.com`);
}

export const bedrock = ({ AWS_REGION = 'us-east-1' }: Env) =>
  ['bedrock', 'bedrock-runtime', 'sts'].map((name) => `${name}.${AWS_REGION}.amazonaws.com`);

const OTHERS = ['openrouter.ai', 'api.deepseek.com', 'api.groq.com', 'api.mistral.ai', 'api.x.ai', 'opencode.ai'];

/** For hosts that work with any provider. */
export const anyProvider = (env: Env) => [
  ...[...ANTHROPIC, ...OPENAI, ...google(env), ...bedrock(env), ...OTHERS, '*.githubcopilot.com'],
  ...(env.AZURE_RESOURCE_NAME ? [`${env.AZURE_RESOURCE_NAME}.openai.azure.com`] : []),
];

/** The variables of a host that works with any provider: its own, and those that give a provider's address. */
export const withProviderAddresses = (prefix: string) =>
  new RegExp(
    `^${prefix}|^(ANTHROPIC|OPENAI|AZURE_OPENAI|GOOGLE|GEMINI|OPENROUTER|DEEPSEEK)_\\w*(URL|ENDPOINT|API_BASE)$`,
  );
