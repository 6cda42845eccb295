/** Which of the user's secret variables lead to a model. */

import { parse } from 'node:path';
import type { NamePattern } from '../exec/policy.ts';

const PROVIDERS = [
  ...['ANTHROPIC', 'OPENAI', 'AZURE_OPENAI', 'GEMINI', 'GOOGLE_GENERATIVE_AI', 'OPENROUTER', 'OPENCODE', 'DEEPSEEK'],
  ...['GROQ', 'MISTRAL', 'CODESTRAL', 'XAI', 'CEREBRAS', 'NVIDIA', 'AI_GATEWAY', 'ZAI', 'ZHIPU', 'MINIMAX', 'MOONSHOT'],
  ...['KIMI', 'FIREWORKS', 'TOGETHER', 'TOGETHERAI', 'BASETEN', 'XIAOMI', 'QWEN', 'DASHSCOPE', 'ANT_LING', 'COHERE'],
  ...['PERPLEXITY', 'DEEPINFRA', 'SAMBANOVA', 'NEBIUS', 'OLLAMA', 'LITELLM', 'LLAMA', 'REQUESTY', 'VENICE', 'CHUTES'],
];

/** Keys that buy a model's answers and nothing else. */
export const MODEL_KEYS: NamePattern[] = [
  new RegExp(`^(${PROVIDERS.join('|')})_(?!ADMIN)(\\w+_)?API_KEY$`),
  /^ANTHROPIC_O?AUTH_TOKEN$/,
  'AWS_BEARER_TOKEN_BEDROCK',
];

/** Providers whose credentials open more than a model, each by the words with which it is chosen. */
const CLOUDS: [chosenBy: RegExp, credentials: RegExp][] = [
  [/bedrock|mantle|anthropic.aws/i, /^AWS_/],
  [/vertex/i, /^GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+)$/],
  [/azure|foundry/i, /^AZURE_((COGNITIVE_SERVICES_)?API_KEY|CLIENT_\w+|TOKEN_CREDENTIALS)$/],
  [/cloudflare/i, /^CLOUDFLARE_API_(KEY|TOKEN)$/],
  [/huggingface/i, /^HF_TOKEN$/],
  [/databricks/i, /^DATABRICKS_TOKEN$/],
  [/github.copilot/i, /^COPILOT_GITHUB_TOKEN$/],
];

/** The credentials of the clouds that these names of models or providers choose. */
export const cloudKeysFor = (...choices: (string | undefined)[]) =>
  CLOUDS.flatMap(([chosenBy, credentials]) => (chosenBy.test(choices.join(' ')) ? credentials : []));

/** Those of a host's keys that it gets wherever its model runs. */
export const withoutCloudKeys = (names: string[]) =>
  names.filter((name) => !CLOUDS.some(([, credentials]) => credentials.test(name)));

/** The words of a text that could be the names of variables. */
export const namesIn = (text = ''): string[] => text.match(/\b[A-Z][A-Z\d_]+\b/g) ?? [];

/** The values that a JSON or TOML text gives to settings with such a name, at any depth. */
export const valuesIn = (text: string | undefined, name: RegExp): string =>
  text
    ?.match(new RegExp(`(?<=\\b(?:${name.source})"?\\s{0,9}[:=]\\s{0,9})(?:"[^"]*"|'[^']*'|\\[[^\\]]*\\])`, 'g'))
    ?.join() ?? '';

/** For a program that loopx does not know: any model's key, and one that bears the program's name. */
export function keysOfUnknownProgram(words: string[]): NamePattern[] {
  const [name] = /^[A-Z\d]+/.exec(parse(words[0] ?? '').name.toUpperCase()) ?? [];
  return [...MODEL_KEYS, /^(LLM|MODEL)_API_KEY$/, ...(name ? [`${name}_API_KEY`] : []), ...cloudKeysFor(...words)];
}
