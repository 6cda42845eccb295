/** What is taken out of the user's environment, and what is added, for the commands that loopx starts. */

import { delimiter } from 'node:path';
import { isSecretVariable } from '../core/secrets.ts';
import { settingsIn, withGitSettings } from '../git/settings.ts';
import type { Env } from '../system/env.ts';
import { inTree } from './away.ts';
import type { LaunchPolicy, NamePattern, Purpose } from './policy.ts';
import { ROLES } from './roles.ts';
import { UserHome } from './sandbox/user-home.ts';

/** Variables that would point a command at the user's repository, or make it act as somebody else. */
const MISLEADING =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE)|LOOPX_(GOAL_ID|AGENT_ID|HOST_SURFACE|THREAD_ID|RELAY|WORK_TREE))$/;

/** What reaches a forge or a remote: tokens, the means to ask for one, and git settings that may hold one. */
const FORGE_ACCESS =
  /^((GITHUB|GH|GITLAB|GL|GITEA|FORGEJO|BITBUCKET|CI_JOB|LOOPX)_\w*(TOKEN|PAT|PASSWORD)|ACTIONS_\w*(TOKEN|URL)|SSH_AUTH_SOCK|(GIT|SSH)_ASKPASS|GIT_SSH(_COMMAND)?|GIT_CONFIG_(PARAMETERS|COUNT|KEY_\d+|VALUE_\d+))$/i;
const REGISTRY_TOKEN =
  /^((NPM|NODE_AUTH|YARN_NPM_AUTH|CARGO_REGISTR\w+|PYPI|UV_PUBLISH)_TOKEN|(TWINE|UV_INDEX_\w+|POETRY_HTTP_BASIC_\w+)_PASSWORD|npm_config_.*_auth(Token)?)$/i;
/** Whoever has the topic can answer for the person, so no role gets it. */
const PHONE_TOPIC = /^LOOPX_NTFY_URL$/i;
const ACCESS_SETTING = /^(http|credential|url|remote)\.|^core\.(sshcommand|askpass)$/i;

const without = (env: Env, isLeftOut: (name: string) => boolean): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isLeftOut(name)));

/** The user's environment for work that takes place outside their own checkout. */
export const awayFromCheckout = (user: Env) => without(user, (name) => MISLEADING.test(name));

/** The secret variables that an agent's hosts and its model need. A provider's key for administrators is never one. */
function neededKeys(env: Env, { hosts = [], model, keys = [] }: Purpose): (name: string) => boolean {
  const patterns = hosts.flatMap((host): NamePattern[] => {
    const home = new UserHome(env, host.moved);
    return [host.variables, ...(host.keys?.({ env, model, textOf: (path) => home.textOf(path) }) ?? [])];
  });
  return (name) =>
    !name.includes('_ADMIN_') &&
    [...patterns, ...keys].some((pattern) => (typeof pattern === 'string' ? pattern === name : pattern.test(name)));
}

/** Names the secret variables that a command does not get, leaving out those that no model could need. */
export function withheldKeys({ env, withhold }: LaunchPolicy, purpose: Purpose): string[] {
  if (!withhold || ROLES[purpose.role].withheld === 'nothing') return [];
  const isNeeded = neededKeys(env, purpose);
  return Object.keys(env).filter(
    (name) =>
      env[name] &&
      !FORGE_ACCESS.test(name) &&
      !PHONE_TOPIC.test(name) &&
      !REGISTRY_TOKEN.test(name) &&
      (withhold.modelKeys.includes(name) || isSecretVariable(name, env[name])) &&
      !purpose.keep?.includes(name) &&
      !isNeeded(name),
  );
}

/** As much of the user's environment as a command may have. */
function permitted(policy: LaunchPolicy, purpose: Purpose): Env {
  const { env, withhold } = policy;
  const { role, keep = [], gitSettings = [] } = purpose;
  const { withheld, isConfined } = ROLES[role];
  if (!withhold || withheld === 'nothing') return withGitSettings(env, gitSettings);
  const keys = withheldKeys(policy, purpose);
  const isWithheld = (name: string) =>
    REGISTRY_TOKEN.test(name) ? role !== 'setup' : FORGE_ACCESS.test(name) || keys.includes(name);
  const kept = without(env, (name) => !keep.includes(name) && isWithheld(name));
  const harmless = [...settingsIn(env), ...gitSettings].filter(([key]) => !ACCESS_SETTING.test(key));
  // An empty helper makes git forget those of the user's config files, and with them every saved login.
  return withGitSettings(kept, isConfined ? [...harmless, ['credential.helper', '']] : harmless);
}

export function environmentFor(policy: LaunchPolicy, purpose: Purpose): Env {
  const { defaults, variables, firstOnPath } = purpose;
  const user = without(permitted(policy, purpose), (name) => PHONE_TOPIC.test(name));
  // The user's own commands, which run outside the sandbox, must find no program in a tree.
  const away = ROLES[purpose.role].isConfined && policy.away;
  const env = { ...defaults, ...(away ? inTree(user, away, purpose.keep) : user), ...variables };
  return firstOnPath ? { ...env, PATH: [firstOnPath, env.PATH].filter(Boolean).join(delimiter) } : env;
}
