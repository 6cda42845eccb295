import { credentialIn, isSecretName, unmistakable } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import type { Launcher } from '../../exec/launcher.ts';
import type { Git } from '../../git/git.ts';
import type { Repo } from '../../git/repo.ts';
import { filesBySecret, notInCommit } from '../../workspace/secret-files.ts';

/** The secrets in the user's files that a run gives to agents. One that is taken out of its file stays a secret. */
export class KnownSecrets implements Iterable<string> {
  /** Each with the file that it came from. */
  readonly files = new Map<string, string | undefined>();
  private readonly judged = new Set<string>();
  private readonly watched = new Map<string, { paths: string[]; git: Git; commit: string }>();

  /** `top` is the user's work tree. */
  constructor(private readonly top: string | undefined) {}

  /** A value in these files is a secret unless the commit that work starts from holds it. */
  watch(paths: string[], git: Git, commit: string) {
    this.watched.set(paths.join('\0'), { paths, git, commit });
    this.refresh();
  }

  /** Reads the files again, which the user may have edited. */
  refresh() {
    for (const { paths, git, commit } of this.watched.values()) {
      const found = this.top ? filesBySecret(this.top, paths) : undefined;
      const values = [...(found?.keys() ?? [])].filter((value) => !this.judged.has(value));
      for (const secret of notInCommit(git, commit, values)) this.files.set(secret, found?.get(secret));
      for (const value of values) this.judged.add(value);
    }
  }

  [Symbol.iterator]() {
    return this.files.keys();
  }
}

/** Says where one of a launcher's secrets came from, and never quotes it. */
export function sourceOf(secret: string, { policy: { env, secrets } }: Launcher): string {
  const variable = Object.keys(env).find((name) => env[name] === secret && isSecretName(name));
  if (variable) return `the value of the variable ${oneLine(variable, 100)}`;
  const file = secrets instanceof KnownSecrets && secrets.files.get(secret);
  return file ? `a secret from the file ${oneLine(file, 200)}` : "a token from an agent's or a package manager's login";
}

/** What kind of secret a text that loopx is to commit seems to hold, if any. */
export function secretIn({ launcher, repo }: { launcher: Launcher; repo: Repo }, text: string): string | undefined {
  const held = unmistakable(launcher.secrets).filter((secret) => text.includes(secret));
  const [known] = notInCommit(repo.git, 'HEAD', held);
  return known ? sourceOf(known, launcher) : credentialIn(text);
}
