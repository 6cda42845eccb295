import { refused } from '../core/errors.ts';
import { credentialIn, credentialSpans } from '../core/secrets.ts';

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
   * With `byPerson`, a person has said that the text is no secret.
   */
  constructor(
    private readonly stored: () => Iterable<string> = () => [],
    private readonly byPerson = false,
  ) {}

  /** `where` names the value in the refusal, and `old` is its earlier text. */
  check(value: unknown, where: string, old = '') {
    const text = textsIn(value).join('\n"\n');
    if (!credentialIn(text)) return;
    const known = [old, ...this.stored()];
    for (const [start, end] of credentialSpans(text)) {
      const found = text.slice(start, end);
      // Live records are kept as JSON, in which line breaks are escaped.
      const spellings = [found, JSON.stringify(found).slice(1, -1)];
      if (known.some((each) => spellings.some((spelling) => each.includes(spelling)))) continue;
      const kind = credentialIn(text.slice(Math.max(0, start - 3), end + 1)) ?? 'a credential';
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
