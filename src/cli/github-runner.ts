/**
 * What the workflows run, bundled into the file that `github setup` writes. With no arguments it is one sync. With the
 * arguments of `loopx run` it is an agent job, which ends in a sync.
 */

import { EXIT, LoopxError, messageOf } from '../core/errors.ts';
import { redacted } from '../core/secrets.ts';
import { oneLine, printable } from '../core/text.ts';
import { gitHubAdapter } from '../forge/github/adapter.ts';
import { STATE_TOKEN } from '../forge/github/setup/files.ts';
import { syncGitHub } from '../forge/github/sync.ts';
import { publicError } from '../forge/sync/public-log.ts';
import { mustHideState } from '../forge/visibility.ts';
import { openSession } from '../open.ts';
import { runAgentJob } from './actions/agent-job.ts';
import { basicCredential, gitCredentials } from './actions/credentials.ts';
import { syncText } from './views/sync.ts';

/** Actions takes commands from what a step prints, and these lines hold other people's text. */
const withoutActionsCommands = (text: string) => printable(text).replaceAll('##[', '## [');

async function main(args: string[]) {
  const { env } = process;
  const cwd = process.cwd();
  const { config } = await openSession({ cwd, env });
  const session = await openSession({ cwd, env: gitCredentials(env, config.state?.url) });
  if (args.length > 0) {
    // The log of a public repository is public too.
    const isQuiet = await mustHideState(session, gitHubAdapter(session));
    for (const token of [env.GITHUB_TOKEN, env[STATE_TOKEN]])
      if (token) console.log(`::add-mask::${basicCredential(token)}`);
    const { ok, isCancelled } = await runAgentJob(session, args, { isQuiet }).catch((error: unknown) =>
      Promise.reject(isQuiet ? publicError(error, 'github') : error),
    );
    if (!ok) process.exitCode = EXIT.bug;
    if (isCancelled) return;
  }
  const synced = await syncGitHub(session, { byWorkflow: true });
  console.log(withoutActionsCommands(syncText(synced, 'github')));
  for (const warning of synced.warnings ?? [])
    console.log(`::warning::${withoutActionsCommands(oneLine(warning, 1000))}`);
}

main(process.argv.slice(2)).catch((error: unknown) => {
  console.log(`::error::${withoutActionsCommands(oneLine(redacted(messageOf(error)), 4000))}`);
  process.exitCode = error instanceof LoopxError ? error.exit : EXIT.bug;
});
