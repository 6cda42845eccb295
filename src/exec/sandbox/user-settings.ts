/** The user's settings for git and for package managers, as a confined command gets them. */

import { secretsInFile } from '../../core/secret-values.ts';
import { credentialIn, isSecretName } from '../../core/secrets.ts';
import { asConfigFile, type GitSetting } from '../../git/settings.ts';
import type { UserHome } from './user-home.ts';

/** The settings files of each package manager, from the home folder. */
export const MANAGER_SETTINGS = {
  npm: ['.npmrc', '.bunfig.toml'],
  pnpm: ['.config/pnpm/rc', 'Library/Preferences/pnpm/rc'],
  yarn: ['.yarnrc', '.yarnrc.yml'],
  pip: ['.config/pip/pip.conf', '.pip/pip.conf', 'Library/Application Support/pip/pip.conf'],
  uv: ['.config/uv/uv.toml'],
  go: ['.config/go/env', 'Library/Application Support/go/env'],
  cargo: ['.cargo/config.toml', '.cargo/config'],
  gem: ['.gemrc'],
};

/** Files that hold nothing but a registry's token. */
const TOKEN_FILES = ['.cargo/credentials.toml', '.cargo/credentials'];

const TOKEN_LINE = /(?:token|password|_auth|authident|secret)\w*"?\s*[=: ]/i;
const PROXY_LINE = /^\s*(?:https?[-_]?)?proxy\s*[=: ]\s*["']?([^\s"']*)/i;
/** These name a folder of the user's, or a program that writes to one. */
const USERS_FOLDER_LINE = /^\s*(?:cache-dir|cacheFolder|store-dir|target-dir|rustc-wrapper)\s*[=: ]/;
const CERTIFICATE_FILE = /(?:cafile|cainfo|cert|CaFilePath)\s*[=: ]\s*["']?(\/[^\s"']+)/gi;

/** Git settings that sign, reach a remote or start a program that needs the machine. Includes have been read already. */
const NOT_INSIDE =
  /^(credential|http|include|includeif|gpg|sendemail|imap|url|maintenance|hook)\.|^(commit|tag|push)\.gpgsign$|^core\.(sshcommand|askpass|fsmonitor|hookspath)$/i;
const NAMES_A_FILE = /^(core\.(excludes|attributes)file|commit\.template|init\.templatedir)$/;

export const withoutLogins = (text: string) => text.replace(/(?<=:\/\/)[^\s/@"']+@/g, '');

export class UserSettings {
  /** The proxy that one of them names. Inside it would be out of reach, so the sandbox's own passes requests on to it. */
  readonly proxy?: string;
  /** Files that the settings name. */
  readonly namedFiles: string[];
  private readonly managers: [name: string, text: string][];
  private readonly tokens: [name: string, text: string][];
  private readonly git: string;

  constructor(home: UserHome, git: GitSetting[]) {
    const read = (names: string[]) =>
      names.flatMap((name): [string, string][] => {
        const text = home.textOf(name);
        return text === undefined ? [] : [[name, text]];
      });
    this.managers = read(Object.values(MANAGER_SETTINGS).flat());
    this.tokens = read(TOKEN_FILES);
    const lines = this.managers.flatMap(([, text]) => text.split('\n'));
    const proxies = lines.map((line) => PROXY_LINE.exec(line)?.[1]).filter((url) => /[.:]/.test(url ?? ''));
    this.proxy = proxies[0] ?? git.findLast(([key]) => key === 'http.proxy')?.[1];
    const harmless = git.filter(([key, value]) => !NOT_INSIDE.test(key) && !isSecretName(key) && !credentialIn(value));
    this.git = asConfigFile(harmless);
    this.namedFiles = [
      ...lines.flatMap((line) => [...line.matchAll(CERTIFICATE_FILE)].map(([, path]) => path as string)),
      ...harmless.flatMap(([key, path]) => (NAMES_A_FILE.test(key) ? path.replace(/^~/, home.folder) : [])),
    ].filter((path) => path.startsWith('/'));
    this.managers.push(...read(['.config/git/ignore', '.config/git/attributes']));
  }

  /** The tokens that `setup` gets. */
  get secrets(): string[] {
    const lines = [...this.managers, ...this.tokens].flatMap(([, text]) => text.split(/\r?\n/));
    return lines.filter((line) => TOKEN_LINE.test(line)).flatMap((line) => secretsInFile('settings', line));
  }

  /** Each file's name in the home folder, and its text. */
  files({ withTokens }: { withTokens: boolean }): [name: string, text: string][] {
    const isKept = (line: string) =>
      !PROXY_LINE.test(line) && !USERS_FOLDER_LINE.test(line) && (withTokens || !TOKEN_LINE.test(line));
    const managers = this.managers.map(([name, text]): [string, string] => {
      const kept = text.split('\n').filter(isKept).join('\n');
      return [name, withTokens ? kept : withoutLogins(kept)];
    });
    return [['.gitconfig', this.git], ...managers, ...(withTokens ? this.tokens : [])];
  }
}
