import { STATE_TOKEN } from '../../forge/github/setup/files.ts';

export const basicCredential = (token: string | undefined) => btoa(`x-access-token:${token}`);

/** The checkout keeps no credential, so git gets its own through the environment, for one repository each. */
export function gitCredentials(env: NodeJS.ProcessEnv, stateUrl: string | undefined): NodeJS.ProcessEnv {
  const server = env.GITHUB_SERVER_URL ?? 'https://github.com';
  const header = (token: string | undefined) => `Authorization: Basic ${basicCredential(token)}`;
  const code = `${server}/${env.GITHUB_REPOSITORY}`;
  const settings = [code, `${code}.git`].map((url) => [`http.${url}.extraheader`, header(env.GITHUB_TOKEN)]);
  // The configuration may name the state repository by SSH, for which a runner has no key.
  const state = stateUrl?.replace(/^(ssh:\/\/)?git@[^:/]+[:/]/, `${server}/`);
  if (stateUrl && state?.startsWith('http') && env[STATE_TOKEN]) {
    settings.push([`url.${state}.insteadOf`, stateUrl], [`http.${state}.extraheader`, header(env[STATE_TOKEN])]);
  }
  const numbered = settings.flatMap(([key, value], n) => [
    [`GIT_CONFIG_KEY_${n}`, key],
    [`GIT_CONFIG_VALUE_${n}`, value],
  ]);
  return { ...env, ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(settings.length) };
}
