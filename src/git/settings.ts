/** Git settings that loopx overrides in every command, so that the user's own settings cannot change its results. */

import type { Env } from '../system/env.ts';

/** A hooks folder that cannot exist. On Windows, Git LFS would create `/dev/null` inside the work tree. */
export const NO_HOOKS = process.platform === 'win32' ? process.execPath : '/dev/null';

/** What is written reaches the disk. On macOS, git's default method leaves it in the drive's cache. */
export const DURABLE = ['core.fsync=objects,reference', 'core.fsyncMethod=fsync'];

/** Git for Windows otherwise stops at paths of 260 characters. */
export const LONG_PATHS = 'core.longpaths=true';

export const FIXED_SETTINGS = [
  ...DURABLE,
  `core.hooksPath=${NO_HOOKS}`,
  'maintenance.auto=false',
  // It would cost every push a further exchange with the remote.
  'push.negotiate=false',
  // A scratch index would leave a shared part in the user's git directory.
  'core.splitIndex=false',
  LONG_PATHS,
  // These would change how git reads our patterns and paths, or what it prints.
  'color.ui=never',
  'color.diff=never',
  'color.push=never',
  'color.remote=never',
  'color.transport=never',
  'grep.patternType=basic',
  'i18n.commitEncoding=UTF-8',
  'i18n.logOutputEncoding=UTF-8',
  'log.follow=false',
  'log.showRoot=true',
  'log.showSignature=false',
  'trailer.separators=:',
];

export const FIXED_ENV = {
  LC_ALL: 'C',
  LANGUAGE: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** Newer versions of git also run hooks that are defined in the config, wherever `core.hooksPath` points. */
export const withoutConfiguredHooks = (keys: Iterable<string>) =>
  [...keys].flatMap((key) => /^hook\.[^=]+(?=\.event$)/.exec(key)?.[0].concat('.enabled=false') ?? []);

export const asFlags = (settings: string[]) => settings.flatMap((setting) => ['-c', setting]);

/** Whether git takes a setting's value for true. */
export const isOn = (value: string | undefined) => /^(true|yes|on|[1-9]\d*)$/i.test(value ?? '');

export type GitSetting = [key: string, value: string];

const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

export const asConfigFile = (settings: GitSetting[]) =>
  settings
    .map(([key, value]) => {
      const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(key) ?? [];
      return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join('');

/** The settings that an environment gives git. */
export const settingsIn = (env: Env): GitSetting[] =>
  Array.from({ length: Number(env.GIT_CONFIG_COUNT) || 0 }, (_, n) => [
    env[`GIT_CONFIG_KEY_${n}`] ?? '',
    env[`GIT_CONFIG_VALUE_${n}`] ?? '',
  ]);

/** Git takes these settings from the environment, so that they stand in no file. */
export function withGitSettings(env: Env, more: GitSetting[]): Env {
  const all = [...settingsIn(env), ...more];
  const numbered = all.flatMap(([key, value], n) => [
    [`GIT_CONFIG_KEY_${n}`, key],
    [`GIT_CONFIG_VALUE_${n}`, value],
  ]);
  return all.length ? { ...env, ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(all.length) } : env;
}

/** Makes git commit under this name. */
export const authorVariables = ({ name, email }: { name: string; email: string }) => ({
  GIT_AUTHOR_NAME: name,
  GIT_AUTHOR_EMAIL: email,
  GIT_COMMITTER_NAME: name,
  GIT_COMMITTER_EMAIL: email,
});
