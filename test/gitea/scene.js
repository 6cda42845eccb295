// A project on a real Gitea.
import { world as newWorld } from '../support/world.js';

const CONFIG = JSON.stringify({ checks: { test: { run: 'test ! -e broken' } }, budget_usd: 5 });

let count = 0;

/**
 * Each push to Gitea starts three of its processes. With `apiOnly`, git goes to a bare repository instead, and Gitea
 * gets only the config file.
 */
export async function scene(gitea, { flags = '--notify maintainer --label loopx', apiOnly = false } = {}) {
  const name = `project-${++count}`;
  const as = await gitea.repository(name);
  const world = newWorld();
  const url = `${gitea.url}/maintainer/${name}.git`;
  if (apiOnly) world.home.git('init -q --bare remote.git');
  world.home.git('config --global', [`url.${apiOnly ? world.remote.dir : gitea.remote(name)}.insteadOf`, url]);
  const repo = world.repo().with({ GITEA_TOKEN: gitea.tokens.bot });
  repo.git('remote add origin', [url]);
  repo.push({ 'README.md': 'A project\n', '.loopx/config.yaml': CONFIG }, 'Start');
  if (apiOnly) await as('maintainer', 'POST', 'contents/.loopx/config.yaml', { content: btoa(CONFIG) });
  await repo.ok('init --public');
  const setUp = flags && (await repo.ok('gitea setup', flags));

  const comments = (thread) => as('maintainer', 'GET', `issues/${thread}/comments`);
  const comment = (login, thread, body) => as(login, 'POST', `issues/${thread}/comments`, { body });
  /** Our comments of one kind, such as `ask ` or `status`. */
  const keyed = async (kind, thread) =>
    (await comments(thread)).filter(({ body }) => body.startsWith(`<!-- loopx:${kind}`));
  const repliesTo = async ({ id }, thread) => (await keyed(`reply ${id} `, thread)).map(({ body }) => body);
  const sync = () => repo.ok('gitea sync');
  return {
    ...{ setUp, name, url, world, repo, as, comments, comment, keyed, repliesTo, sync },
    /** Another clone, which is told of the server by its environment, as a timer's is. */
    clone() {
      const folder = `clone-${++world.count}`;
      world.home.git('clone -q', [url, folder]);
      return world.at(folder).with({ GITEA_TOKEN: gitea.tokens.bot, GITEA_URL: gitea.url });
    },
    async labelledIssue(title, body, author = 'maintainer') {
      const { number } = await as(author, 'POST', 'issues', { title, body });
      await as('maintainer', 'POST', `issues/${number}/labels`, { labels: ['loopx'] });
      return number;
    },
    /** Comments, syncs, and gives the replies as one text. */
    async say(login, thread, body) {
      const posted = await comment(login, thread, body);
      await sync();
      return (await repliesTo(posted, thread)).join('\nSECOND REPLY\n');
    },
  };
}

/** Gives one sync something of each kind to do: a new Goal, a question to post, an answer and a command to reply to. */
export async function busy({ repo, comment, labelledIssue, keyed, repliesTo }, { thread, round }) {
  const goal = `--goal-id issue-${thread}`;
  const [answered, asked] = [`a${round}`, `q${round}`];
  for (const id of [answered, asked]) await repo.ok(`gate open "May we ${id}?" --id ${id} --scope ${id}`, goal);
  const commands = [
    await comment('maintainer', thread, `/loopx approve ${answered}`),
    await comment('a.writer', thread, `/loopx todo Write part ${round}.`),
  ];
  const issue = await labelledIssue(`Request ${round}`, 'Do it');
  return {
    issue,
    /** How often each thing has happened. */
    async counts() {
      const { todos } = await repo.ok('todo list', goal);
      const { gate } = await repo.ok(`gate show ${asked}`, goal);
      const questions = await keyed(`ask issue-${thread} gate:${asked} `, thread);
      return {
        answers: (await repliesTo(commands[0], thread)).filter((reply) => reply.includes('Recorded')).length,
        replies: (await repliesTo(commands[1], thread)).length,
        todos: todos.filter(({ title }) => title === `Write part ${round}.`).length,
        questions: questions.length,
        delivered: questions.filter(({ html_url }) => html_url === gate.delivery.url).length,
        statuses: (await keyed('status', issue)).length,
      };
    },
  };
}

export const ONCE_EACH = { answers: 1, replies: 1, todos: 1, questions: 1, delivered: 1, statuses: 1 };
