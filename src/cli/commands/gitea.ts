import type { GiteaSetupInput } from '../../forge/gitea/setup.ts';
import { command, dollars, list, value } from '../command.ts';
import { syncCommand } from '../sync-command.ts';
import { giteaSetupText } from '../views/gitea-setup.ts';

export default [
  command({
    name: 'gitea setup',
    summary: 'Connect this clone to Gitea or Forgejo, with the token in GITEA_TOKEN',
    example: `loopx gitea setup --notify maintainer
loopx gitea setup --url https://example.org/git --label loopx --budget 10 --test "npm test"`,
    access: 'write',
    flags: {
      url: value('URL', "the server's front page; needed where the remote is reached by SSH"),
      notify: list('LOGIN', 'someone to mention'),
      label: value('NAME', 'an issue that a writer gives this label becomes a Goal'),
      budget_usd: dollars('each Goal asks before it spends more than this', { name: 'budget' }),
      with: list('AGENT', 'the agent that works on those Goals'),
      test: value('COMMAND', 'the check that all work must pass'),
      setup: value('COMMAND', 'makes a new work tree ready, such as "npm ci"'),
    },
    run: async (session, input: GiteaSetupInput) =>
      (await import('../../forge/gitea/setup.ts')).setupGitea(session, input),
    text: giteaSetupText,
  }),
  syncCommand('gitea', async (session, input) => (await import('../../forge/gitea/sync.ts')).syncGitea(session, input)),
];
