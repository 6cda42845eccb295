/** No pattern below matches more characters than this. */
export const LONGEST_CREDENTIAL = 16_384;
export const REDACTED = '[redacted]';

// These stay patterns: secret scanners refuse a file that holds a private key's header literally.
const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = /-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
/** Everything up to the footer or, where that is missing, whatever could belong to the key. */
const KEY_BODY = String.raw`(?:(?:(?!-----BEGIN)[\s\S]){0,16000}?${KEY_FOOTER.source}|[\s\w+/=\\]{0,8000})`;
/** The start of a word. The letter that ends an escape such as \n, or a colour code, is not part of the word. */
const WORD_START = String.raw`(?<!(?<!\\|\[[\d;]{1,12})[\w-])`;
const API_KEY = /(?:sk-(?:ant|proj)-[\w-]{20,255}|sk-[A-Za-z0-9]{32,255}|[rs]k_live_\w{16,255})/;
const URL_PASSWORD = /(?<=:\/\/)[^\s/:@"]{1,100}:[^\s/@$<{*"]{6,255}(?=@)/g;

const CREDENTIALS: [kind: string, pattern: RegExp][] = [
  [
    'a GitHub token',
    /ghs_[A-Za-z0-9]{1,40}_[\w-]{10,2000}(?:\.[\w-]{1,4000}){1,2}|gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}/g,
  ],
  ['a GitLab token', /glpat-[\w-]{20,255}/g],
  ['an npm token', /npm_[A-Za-z0-9]{36}/g],
  ['an AWS access key', /(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])/g],
  ['a Google API key', /AIza[\w-]{35}/g],
  [
    'a Slack token',
    /(?:xox[abeprs]-[A-Za-z0-9-]{10,255}|hooks\.slack\.com\/services\/T\w{6,20}\/B\w{6,20}\/\w{20,40})/g,
  ],
  ["the topic of loopx's phone", /loopx-phone-[0-9a-f]{32}/g],
  ['an API key', new RegExp(WORD_START + API_KEY.source, 'g')],
  ['a private key', new RegExp(KEY_HEADER.source + KEY_BODY, 'g')],
  ['a password in a URL', URL_PASSWORD],
];

/** What kind of credential the text seems to hold. The state branch may be public, so it never takes one. */
export const credentialIn = (text: string) => CREDENTIALS.find(([, pattern]) => text.search(pattern) >= 0)?.[0];

/** For text that nobody can retype, such as CI output and git's messages. */
export const redacted = (text: string) =>
  CREDENTIALS.reduce((rest, [, pattern]) => rest.replace(pattern, REDACTED), text);

export type TextRange = [start: number, end: number];

/** Where the text holds credentials. The spans come in no order, and may overlap. */
export const credentialSpans = (text: string): TextRange[] =>
  // A pattern that starts by looking behind is tried at every character, and this reads whole logs.
  CREDENTIALS.filter(([, pattern]) => pattern !== URL_PASSWORD || text.includes('://')).flatMap(([, pattern]) =>
    Array.from(text.matchAll(pattern), ({ 0: found, index }): TextRange => [index, index + found.length]),
  );

/** Each piece of the text that looks like a credential, with its kind. */
export const credentialsIn = (text: string) =>
  CREDENTIALS.flatMap(([kind, pattern]) => Array.from(text.matchAll(pattern), ([found]) => ({ kind, text: found })));

/** Where a private key starts whose footer has not come yet. */
export function unfinishedKeyAt(text: string): number | undefined {
  const start = [...text.matchAll(KEY_HEADER)].at(-1)?.index;
  return start === undefined || KEY_FOOTER.test(text.slice(start)) ? undefined : start;
}

const SECRET_WORD =
  /(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|PRIVATE|SECRET)KEY)\d*(?:_|$)|(?:^|_)(?:KEY|PASS|PAT|AUTH|AUTHORIZATION|JWT|DSN|WEBHOOK|NTFY_URL|COOKIE)\d*(?:_|$)|_PWD$/;
/** Variables that say where a secret is or how it is used, and git's way to pass settings. */
const HOLDS_NO_SECRET = /_(?:FILE|PATH|DIR|SOCK|NAME|TYPE|MODE|METHOD|ENABLED|LIMIT)$|^GIT_CONFIG_KEY_\d+$/;
/** A shorter value, such as "true", would be masked where it is only an ordinary word. */
export const SHORTEST_SECRET = 8;

/** Whether an environment variable's name suggests that its value is a credential. */
export function isSecretName(name: string): boolean {
  const upper = name.toUpperCase().replace(/\W/g, '_');
  return SECRET_WORD.test(upper) && !HOLDS_NO_SECRET.test(upper);
}

/** The way to the network and to packages may need a login, and nothing works without it. */
const IS_ROUTE = /PROXY|INDEX|REGISTR|MIRROR/i;
const ON_THIS_MACHINE = /@(localhost|127(\.\d+){3}|\[::1\])([:/?]|$)/i;

/**
 * Whether a variable holds a secret, by its name or by its value. The address of a database with its password does,
 * unless that database is on this machine.
 */
export const isSecretVariable = (name: string, value = '') =>
  isSecretName(name) || (!IS_ROUTE.test(name) && !ON_THIS_MACHINE.test(value) && !!credentialIn(value));

/** The values of secret-looking variables that are long enough to mask. */
export const secretValuesIn = (env: Record<string, string | undefined>): string[] =>
  Object.entries(env).flatMap(([name, value = '']) =>
    isSecretName(name) && value.length >= SHORTEST_SECRET ? value : [],
  );

/** Those of the values that no honest code or plan holds. A short word, such as the password "postgres", is left out. */
export const unmistakable = (secrets: string[]) => secrets.filter((secret) => !/^[a-z]{1,11}$/.test(secret));

/** A copy of data, such as what an agent reports, in which no text holds one of the secrets. */
export function withoutSecrets<T>(data: T, secrets: string[]): T {
  const values = unmistakable(secrets);
  const masked = (text: string) => values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
  return data && JSON.parse(JSON.stringify(data), (_, each) => (typeof each === 'string' ? masked(each) : each));
}
