import type { Session } from '../../app/session/session.ts';
import { credentialIn, unmistakable } from '../../core/secrets.ts';
import type { Git } from '../../git/git.ts';
import { notInCommit, secretsInFiles } from '../../workspace/secret-files.ts';

/** The secrets in the user's files that a run gives to agents. One that is taken out of its file stays a secret. */
export class KnownSecrets implements Iterable<string> {
  private readonly secrets = new Set<string>();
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
      const values = this.top ? secretsInFiles(this.top, paths).filter((value) => !this.judged.has(value)) : [];
      for (const secret of notInCommit(git, commit, values)) this.secrets.add(secret);
      for (const value of values) this.judged.add(value);
    }
  }

  [Symbol.iterator]() {
    return this.secrets.values();
  }
}

/** What kind of secret a text that loopx is to commit seems to hold, if any. */
export function secretIn({ launcher, repo }: Session, text: string): string | undefined {
  const known = unmistakable(launcher.secrets).filter((secret) => text.includes(secret));
  return notInCommit(repo.git, 'HEAD', known).length > 0 ? 'the value of a secret variable' : credentialIn(text);
}
