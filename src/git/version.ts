import type { Git } from './git.ts';

/** What `git --version` prints, and whether that is at least the given version. */
export async function gitVersion(git: Git, [leastMajor, leastMinor]: readonly [major: number, minor: number]) {
  const text = await git.text(['--version']);
  const [major = 0, minor = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  return { text, isNewEnough: (major - leastMajor || minor - leastMinor) >= 0 };
}
