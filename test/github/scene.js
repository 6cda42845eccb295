// A project on a real bare remote, with the stand-in as its GitHub.
import { onTestFinished } from 'vitest';
import { project } from '../support/world.js';
import { BOT, startGitHub } from './stand-in/index.ts';

export { BOT };

/** The state and the stand-in share one clock, which `world.advance` moves. `bot` is a clone with the workflow's token. */
export async function scene({ notify = 'maintainer', ...options } = {}) {
  const { world, repo } = await project({ remote: true, ...options });
  world.advance({ minutes: 1 });
  const github = await startGitHub({ remote: world.remote.dir, now: () => new Date(world.env.LOOPX_NOW) });
  onTestFinished(() => github.stop());
  // The action needs no bundled runner, and so these tests need no build.
  if (notify) await repo.ok(`github setup --notify ${notify} --uses example/git-loopx@v1`);
  if (notify) repo.push({}, 'Add the workflow');
  const bot = world.clone('--depth 1').with({ ...github.env(), GITHUB_ACTIONS: 'true' });
  const keyed = (kind, thread) =>
    github.comments.filter((each) => each.body.startsWith(`<!-- loopx:${kind}`) && (!thread || each.thread === thread));
  return {
    world,
    repo,
    github,
    bot,
    sync: () => bot.ok('github sync'),
    head: () => world.remote.git('rev-parse loopx/state'),
    gate: async (id = 'g') => (await repo.ok(`gate show ${id}`)).gate,
    /** Our comments of one kind, such as `ask ` or `status`. */
    keyed,
    repliesTo: (comment) => keyed(`reply ${comment.id} `).map(({ body }) => body),
    /** Pushes a branch with one commit, opens its PR, and goes back to main. */
    pull(branch, files = { [`${branch}.txt`]: branch }) {
      repo.git(`switch -q -c ${branch}`);
      repo.push(files);
      repo.git('switch -q main');
      return github.openPull({ branch });
    },
  };
}

/** The worked example, with Gate g asked on a PR. */
export async function asked(options) {
  const made = await scene(options);
  const pr = made.pull('json');
  await made.repo.ok(`todo edit c --pr ${pr}`);
  await made.sync();
  /** Comments, syncs, and gives the replies as one text. */
  const say = async (author, body, thread = pr) => {
    const comment = made.github.comment(thread, author, body);
    await made.sync();
    return made.repliesTo(comment).join('\nSECOND REPLY\n');
  };
  return { ...made, pr, say };
}

export const writes = (requests) => requests.filter(({ method }) => method !== 'GET');
