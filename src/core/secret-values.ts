/** Which values in a file of settings, such as `.env`, are secrets. */

import { unique } from './model.ts';
import { credentialSpans, isSecretName, SHORTEST_SECRET, unmistakable } from './secrets.ts';

const QUOTED = String.raw`"((?:\\.|[^"\\]){0,8000})"|'([^']{0,8000})'|\x60([^\x60]{0,8000})\x60`;
/** A name with its value, as dotenv, INI, YAML, TOML, JSON and source code write it. A value may hold further ones. */
const SETTING = new RegExp(
  String.raw`(?<![\w.-])([A-Za-z_][\w.-]{0,100})["']?\]?[ \t]*(?:=>|[=:])[ \t]*(?=${QUOTED}|([^\s"'{[].{0,8000}))`,
  'g',
);
/** In these, a value without quotes is an expression. */
const SOURCE_CODE = /\.([cm]?[jt]sx?|json[c5]?|py|rb|php|go|rs|java|kts?|cs|swift|exs?|lua|tf)$/i;
/** A value that only names another variable. */
const REFERENCE = /^\$(\w+|\{[^}]*\}|\(.*\))$/;

/** A file with more such values holds ids or checksums. */
const MOST_GENERATED = 200;

const saysSecret = (name: string) => isSecretName(name.replace(/(?<=[a-z\d])(?=[A-Z])/g, '_'));

/** Whether it holds a run of letters and digits that is too long and too mixed to be a word, a version or a date. */
const looksGenerated = (value: string) =>
  !/\s/.test(value) &&
  (value.match(/[A-Za-z\d]{16,}/g) ?? []).some((run) =>
    run.length >= 24 ? /\d[A-Za-z]+\d/.test(run) : /\d[A-Za-z]/.test(run) && /[a-z]/.test(run) && /[A-Z]/.test(run),
  );

function settingsIn(path: string, text: string): [name: string, value: string][] {
  const whole = text.trim();
  // A file such as `config/master.key` holds nothing but its value.
  if (/^[^\s=:]+=*$/.test(whole)) return [[path.slice(path.lastIndexOf('/') + 1), whole]];
  return [...text.matchAll(SETTING)].flatMap(([, name = '', double, single, backticks, bare]) => {
    // Some readers of `.env` end a value at any #, and others only at one that follows a space.
    const unquoted = SOURCE_CODE.test(path) ? [] : [bare?.replace(/\s+#.*/, '').trim(), bare?.split('#')[0]?.trim()];
    const unescaped = double?.replaceAll('\\n', '\n').replace(/\\(["\\/])/g, '$1');
    return [double, unescaped, single, backticks, ...unquoted].flatMap((value) =>
      value && !REFERENCE.test(value) ? [[name, value] as [string, string]] : [],
    );
  });
}

/** The values whose name or shape says that they are secret. */
export function secretsInFile(path: string, text: string): string[] {
  const all = settingsIn(path, text);
  const generated = new Set(all.flatMap(([, value]) => (looksGenerated(value) ? value : [])));
  const isData = generated.size > MOST_GENERATED;
  const settings = all.filter(([name, value]) => saysSecret(name) || (!isData && generated.has(value)));
  const credentials = credentialSpans(text).map(([start, end]) =>
    text[end] === '@' ? text.slice(text.indexOf(':', start) + 1, end) : text.slice(start, end),
  );
  const values = [...settings.map(([, value]) => value), ...credentials];
  return unmistakable(unique(values).filter((value) => value.length >= SHORTEST_SECRET));
}
