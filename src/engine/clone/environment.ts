/** The environments of a `loopx run`: its own, which has the user's keys, and those of what it starts, which have not. */

import { PRESETS } from '../../agents/catalog.ts';
import type { Session } from '../../app/session/session.ts';
import { isSecretName, secretValuesIn } from '../../core/secrets.ts';
import type { Env } from '../../system/process.ts';

export type GitSetting = [key: string, value: string];

/** Variables that would point a command at the user's repository, or make it act as somebody else. */
const MISLEADING =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE)|LOOPX_(GOAL_ID|AGENT_ID|HOST_SURFACE|THREAD_ID|RELAY|WORK_TREE))$/;

/** What reaches a forge or a remote: tokens, the means to ask for one, and git settings that may hold one. */
const FORGE_ACCESS =
  /^((GITHUB|GH|GITLAB|GL|GITEA|FORGEJO|BITBUCKET|CI_JOB|LOOPX)_\w*(TOKEN|PAT|PASSWORD)|ACTIONS_\w*(TOKEN|URL)|SSH_AUTH_SOCK|(GIT|SSH)_ASKPASS|GIT_SSH(_COMMAND)?|GIT_CONFIG_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+))$/i;
const ACCESS_SETTING = /^(http|credential|url|remote)\.|^core\.(sshcommand|askpass)$/i;

const without = (env: Env, isLeftOut: (name: string) => boolean): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isLeftOut(name)));

const settingsIn = (env: Env): GitSetting[] =>
  Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, n) => [
    env[`GIT_CONFIG_KEY_${n}`] ?? '',
    env[`GIT_CONFIG_VALUE_${n}`] ?? '',
  ]);

/** Git takes these settings from the environment, so that they stand in no file. */
export function withGitSettings(env: Env, more: GitSetting[]): Env {
  const all = [...settingsIn(env), ...more];
  const numbered = all.flatMap(([key, value], n) => [
    [`GIT_CONFIG_KEY_${n}`, key],
    [`GIT_CONFIG_VALUE_${n}`, value],
  ]);
  return all.length ? { ...env, ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(all.length) } : env;
}

/** In CI, loopx has an author where git has none. Without these settings, git would refuse to commit a turn's work. */
export const missingAuthor = ({ identity, repo }: Session): GitSetting[] =>
  Object.entries(identity.author(repo))
    .map(([key, value]): GitSetting => [`user.${key}`, value])
    .filter(([key]) => !repo.config.get(key));

export const ownEnvironment = (user: Env) => without(user, (name) => MISLEADING.test(name));

function limited(user: Env, named: string[], isKey: (name: string) => boolean) {
  const kept = without(
    ownEnvironment(user),
    (name) => !named.includes(name) && (FORGE_ACCESS.test(name) || isKey(name)),
  );
  const harmless = settingsIn(user).filter(([key]) => !ACCESS_SETTING.test(key));
  return { env: withGitSettings(kept, harmless), secrets: secretValuesIn(user) };
}

/** An agent keeps its model's key, and gets nothing that reaches a forge. */
export const agentEnvironment = (user: Env, named: string[] = []) => limited(user, named, () => false);

/** Checks, setup and hooks run code that an agent wrote. Any secret-looking variable may be a model's key. */
export const keylessEnvironment = (user: Env, named: string[] = []) =>
  limited(user, named, (name) => isSecretName(name) || PRESETS.some(({ keyVariables }) => keyVariables.includes(name)));
