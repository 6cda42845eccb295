import { EXIT, LoopxError } from '../core/errors.ts';
import { credentialsIn, unmistakable } from '../core/secrets.ts';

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
   * `isConfirmed` tells whether a person has said that the text is no secret. `secretsIn` finds known secrets.
   */
  constructor(
    private readonly stored: () => Iterable<string> = () => [],
    private readonly isConfirmed = () => false,
    private readonly secretsIn: (text: string) => string[] = () => [],
  ) {}

  /** `where` names the value in the refusal, and `old` is its earlier text. */
  check(value: unknown, where: string, old = '') {
    const text = textsIn(value).join('\n"\n');
    const suspects = [
      ...credentialsIn(text),
      ...unmistakable(this.secretsIn(text)).map((secret) => ({ text: secret, kind: 'the value of a secret variable' })),
    ];
    if (suspects.length === 0) return;
    const known = [old, ...this.stored()];
    for (const { text: found, kind } of suspects) {
      // Live records are kept as JSON, in which line breaks are escaped.
      const spellings = [found, JSON.stringify(found).slice(1, -1)];
      if (known.some((each) => spellings.some((spelling) => each.includes(spelling)))) continue;
      if (!this.isConfirmed()) {
        const message = `${where} seems to hold ${kind}. The state branch may be public, so nothing was written. Write it again without that text. If it is no secret, a person can confirm so at the command line: on a terminal, or with --as-person where the command does not need that flag anyway.`;
        throw new LoopxError('credential_refused', message, { exit: EXIT.refused, facts: { kind } });
      }
      this.letThrough.add(kind);
    }
  }

  get warnings(): string[] {
    return [...this.letThrough].map(
      (kind) =>
        `The text seems to hold ${kind}, and was written because you said that it is no secret. If it is one, revoke it now.`,
    );
  }
}
