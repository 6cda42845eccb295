import { refused } from '../core/errors.ts';
import { credentialIn, credentialSpans, unmistakable } from '../core/secrets.ts';

const textsIn = (value: unknown): string[] =>
  typeof value === 'string'
    ? [value]
    : typeof value === 'object' && value
      ? Object.entries(value).flat().flatMap(textsIn)
      : [];

/** Keeps text that looks like a credential off the state branch, which may be public. */
export class CredentialGuard {
  /** The kinds of text that a person let through in this write. */
  readonly letThrough = new Set<string>();

  /**
   * `stored` gives texts that the state holds already. What they contain was let through before, and rules may copy it.
   * With `byPerson`, a person has said that the text is no secret. `secrets` are values that are refused too.
   */
  constructor(
    private readonly stored: () => Iterable<string> = () => [],
    private readonly byPerson = false,
    private readonly secrets: string[] = [],
  ) {}

  /** `where` names the value in the refusal, and `old` is its earlier text. */
  check(value: unknown, where: string, old = '') {
    const text = textsIn(value).join('\n"\n');
    const suspects = [
      ...credentialSpans(text).map(([start, end]) => ({
        found: text.slice(start, end),
        kind: credentialIn(text.slice(Math.max(0, start - 3), end + 1)) ?? 'a credential',
      })),
      ...unmistakable(this.secrets)
        .filter((secret) => text.includes(secret))
        .map((found) => ({ found, kind: 'the value of a secret variable' })),
    ];
    if (suspects.length === 0) return;
    const known = [old, ...this.stored()];
    for (const { found, kind } of suspects) {
      // Live records are kept as JSON, in which line breaks are escaped.
      const spellings = [found, JSON.stringify(found).slice(1, -1)];
      if (known.some((each) => spellings.some((spelling) => each.includes(spelling)))) continue;
      if (!this.byPerson) {
        throw refused(
          'credential_refused',
          `${where} seems to hold ${kind}. The state branch may be public, so nothing was written. Run it again without that text. If it is no secret, a person can add --as-person, except in a proposal.`,
        );
      }
      this.letThrough.add(kind);
    }
  }

  get warnings(): string[] {
    return [...this.letThrough].map(
      (kind) => `The text seems to hold ${kind}, and was written because of --as-person. If it is real, revoke it now.`,
    );
  }
}
