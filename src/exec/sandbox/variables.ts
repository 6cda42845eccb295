import type { Env } from '../../system/env.ts';
import { USERS_CACHE } from './caches.ts';
import { PROXY_VARIABLE } from './network.ts';
import { withoutLogins } from './user-settings.ts';

/** These lead to the user's desktop, daemons or temporary files, none of which is there inside. */
const OUT_OF_REACH =
  /^(XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|(WAYLAND_)?DISPLAY|XAUTHORITY|GPG_AGENT_INFO|GIT_CONFIG_GLOBAL|TMP|TEMP|TMUX)$/;

/** A registry's address, which may hold a login. */
const REGISTRY_ADDRESS = /^((PIP|UV)_\w*INDEX(_URL)?|GOPROXY|npm_config_registry)$/i;

interface Inside {
  /** Further variables to unset. */
  unset: string[];
  hasOwnNetwork: boolean;
  withTokens: boolean;
}

/** The environment without what would mislead a command inside. */
export function usableInside(env: Env, { unset, hasOwnNetwork, withTokens }: Inside): Env {
  const isUseless = (name: string) =>
    OUT_OF_REACH.test(name) ||
    USERS_CACHE.test(name) ||
    unset.includes(name) ||
    (hasOwnNetwork && PROXY_VARIABLE.test(name));
  return Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => !isUseless(name))
      .map(([name, value]) => [
        name,
        value && !withTokens && REGISTRY_ADDRESS.test(name) ? withoutLogins(value) : value,
      ]),
  );
}
