/** The whole of what the workflow runs: one sync. It is bundled into the file that `github setup` writes. */

import { EXIT, LoopxError, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine, printable } from '../core/text.ts';
import { STATE_TOKEN } from '../github/setup/workflow.ts';
import { syncGitHub } from '../github/sync/sync.ts';
import { openSession } from '../open.ts';
import { syncText } from './views/github.ts';

/** The checkout keeps no credential, so git gets its own through the environment, for one repository each. */
function gitCredentials(env: NodeJS.ProcessEnv, stateUrl: string | undefined): NodeJS.ProcessEnv {
  const server = env.GITHUB_SERVER_URL ?? 'https://github.com';
  const header = (token: string | undefined) => `Authorization: Basic ${btoa(`x-access-token:${token}`)}`;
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

/** Actions takes commands from what a step prints, and these lines hold other people's text. */
const inert = (text: string) => printable(text).replaceAll('##[', '## [');

async function main() {
  const cwd = process.cwd();
  const { config } = await openSession({ cwd, env: process.env });
  const synced = await syncGitHub(await openSession({ cwd, env: gitCredentials(process.env, config.state?.url) }));
  console.log(inert(syncText(synced)));
  for (const warning of synced.warnings ?? []) console.log(`::warning::${inert(oneLine(warning, 1000))}`);
}

main().catch((error: unknown) => {
  console.log(`::error::${inert(oneLine(redacted(messageOf(error)), 4000))}`);
  process.exitCode = error instanceof LoopxError ? error.exit : EXIT.bug;
});
