const CREDENTIALS: [kind: string, pattern: RegExp][] = [
  ['a GitHub token', /(?:gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255})/g],
  ['a GitLab token', /glpat-[\w-]{20,255}/g],
  ['an npm token', /npm_[A-Za-z0-9]{36}/g],
  ['an AWS access key', /(?<![A-Z0-9])(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])/g],
  ['a Google API key', /AIza[\w-]{35}/g],
  [
    'a Slack token',
    /(?:xox[abeprs]-[A-Za-z0-9-]{10,255}|hooks\.slack\.com\/services\/T\w{6,20}\/B\w{6,20}\/\w{20,40})/g,
  ],
  ['an API key', /(?<![\w-])(?:sk-(?:ant|proj)-[\w-]{20,255}|sk-[A-Za-z0-9]{32,255}|[rs]k_live_\w{16,255})/g],
  ['a private key', /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\s\w+/=]{0,8000})/g],
  ['a password in a URL', /(?<=:\/\/)[^\s/:@"]{1,100}:[^\s/@$<{*"]{6,255}(?=@)/g],
];

/** What kind of credential the text seems to hold. The state branch may be public, so it never takes one. */
export const credentialIn = (text: string) => CREDENTIALS.find(([, pattern]) => text.search(pattern) >= 0)?.[0];

/** For text that nobody can retype, such as CI output and git's messages. */
export const redacted = (text: string) =>
  CREDENTIALS.reduce((rest, [, pattern]) => rest.replace(pattern, '[redacted]'), text);
