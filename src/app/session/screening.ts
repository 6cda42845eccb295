/** What a session's writes must keep out of the state. */

import { pathHider } from '../../core/machine-paths.ts';
import { withoutSecrets } from '../../core/secrets.ts';
import type { Launcher } from '../../exec/launcher.ts';
import type { Screening } from '../../store/screening.ts';
import type { Env } from '../../system/env.ts';
import { notInCommit } from '../../workspace/secret-files.ts';
import type { Caller } from './caller.ts';

/** @internal `trees` are the work trees whose paths may turn up. */
export const pathHiderFor = (env: Env, trees: (string | undefined)[]) =>
  pathHider({
    trees,
    named: [
      [env.HOME, '~'],
      [env.USERPROFILE, '~'],
      [env.XDG_CACHE_HOME, '$XDG_CACHE_HOME'],
      [env.TMPDIR, '$TMPDIR'],
    ],
  });

/** An id, a commit or a branch, which must stay as it is whatever some variable holds. */
const IS_NAME = /^[\w./-]+$/;

/** @internal */
export function screeningFor(
  { options, repo }: Caller,
  { secrets }: Launcher,
  hidePaths = pathHiderFor(options.env, [repo.top]),
): Screening {
  const { actor, postsToForge, as_person, not_secret } = options;
  // Whoever typed a secret can type the text again without it. Nobody can do that for a runner or a sync.
  const isTyped = !actor || (actor.kind === 'person' && !postsToForge);
  const masked = (text: string) =>
    isTyped || IS_NAME.test(text) || !secrets.some((secret) => text.includes(secret))
      ? text
      : withoutSecrets(text, secrets);
  return {
    clean: (text) => hidePaths(masked(text)),
    secretsIn(text) {
      const held = isTyped ? secrets.filter((secret) => text.includes(secret)) : [];
      return notInCommit(repo.git, 'HEAD', held);
    },
    notSecret: not_secret ?? (!!as_person && !actor && 'by_flag'),
  };
}
