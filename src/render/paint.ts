const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Paint = Record<keyof typeof CODES, (text: string) => string>;

export function paintFor(env: Record<string, string | undefined>, terminal: boolean): Paint {
  const on = terminal && !env.NO_COLOR && env.TERM !== 'dumb';
  const entries = Object.entries(CODES).map(([name, code]) => [
    name,
    (text: string) => (on && text ? `\x1b[${code}m${text}\x1b[0m` : text),
  ]);
  return Object.fromEntries(entries);
}
