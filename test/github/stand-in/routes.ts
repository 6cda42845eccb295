/** The repository itself: its people and its files. */
import { BOT } from './forge.ts';
import { found, Refusal, route } from './route.ts';
import { user } from './shapes.ts';

route('get', '/user', 'metadata=read', ({ login }) => {
  if (login.endsWith('[bot]')) throw new Refusal(403, 'Resource not accessible by integration');
  return user(login);
});

route('get', '/repos/{owner}/{repo}', 'metadata=read', ({ forge, login }) => ({
  full_name: forge.name,
  private: forge.isPrivate,
  allow_merge_commit: forge.mergeMethods.includes('merge'),
  allow_squash_merge: forge.mergeMethods.includes('squash'),
  allow_rebase_merge: forge.mergeMethods.includes('rebase'),
  default_branch: forge.defaultBranch,
  has_issues: forge.hasIssues,
  permissions: { push: login !== BOT && ['admin', 'maintain', 'write'].includes(forge.roles[login] ?? '') },
}));

route('get', '/repos/{owner}/{repo}/collaborators/{username}/permission', 'metadata=read', ({ forge, params }) => {
  const role_name = found(forge.roles[params.username?.toLowerCase() ?? '']);
  const role = forge.baseRoles[role_name] ?? role_name;
  return {
    role_name,
    permission: ['admin', 'none'].includes(role) ? role : ['triage', 'read'].includes(role) ? 'read' : 'write',
    user: { permissions: { maintain: ['admin', 'maintain'].includes(role) } },
  };
});

route('get', '/repos/{owner}/{repo}/contents/{path}', 'contents=read', ({ forge, params }) => {
  const text = found(forge.repository?.file(forge.defaultBranch, params.path ?? ''));
  return { type: 'file' as const, encoding: 'base64', content: Buffer.from(text).toString('base64') };
});

route('get', '/repos/{owner}/{repo}/compare/{basehead}', 'contents=read', ({ forge, params }) => {
  const [base = '', head = ''] = found(params.basehead).split('...');
  const git = found(forge.repository);
  return { status: git.contains(head, base) ? 'ahead' : git.contains(base, head) ? 'behind' : 'diverged' } as const;
});
