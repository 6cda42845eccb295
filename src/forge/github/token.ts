/**
 * Which token may go to which server. A remote's host can be called `github.anything`, and a repository's own config
 * file can name the remote of the state, so a name alone never earns a server the token for github.com.
 */

const FOR_GITHUB = ['GITHUB_TOKEN', 'GH_TOKEN'];
const FOR_SERVER = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];

export const TOKEN_VARIABLES = [...FOR_SERVER, ...FOR_GITHUB];

/**
 * The variables whose token `api` may get, the best first. `named` says that GITHUB_API_URL names it, and `codeApi` is
 * that of the code's remote.
 */
export function tokenVariablesFor(api: string, { named, codeApi }: { named: boolean; codeApi?: string }): string[] {
  if (/(^|\.)(github|ghe)\.com$/.test(new URL(api).hostname)) return FOR_GITHUB;
  if (named) return TOKEN_VARIABLES;
  return api === codeApi ? FOR_SERVER : [];
}
