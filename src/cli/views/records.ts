import type { Code } from '../../core/model.ts';
import { evidenceText, PROOF_TEXT, reviewText } from '../../core/proof/label.ts';
import { unnoticedText } from '../../core/proof/proof.ts';
import { listed, oneLine } from '../../core/text.ts';
import { toMinute } from '../../core/time.ts';
import type { TodoView } from '../../core/todo/view.ts';
import { fields } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { stateText } from '../../render/status.ts';

const codeText = ({ branch, commit, pushed, merged }: Code) =>
  `${branch ?? 'detached'} at ${commit?.slice(0, 10) ?? 'no commit'}, ${merged ? `merged as ${merged.slice(0, 10)}` : pushed ? 'pushed' : 'not pushed'}`;

export const todoLine = ({ todo }: { todo: TodoView }, paint: Paint) =>
  `${paint.bold(todo.id)} (${oneLine(stateText(todo))}): ${oneLine(todo.title)}`;

export const todoText = ({ todo }: { todo: TodoView }, paint: Paint) =>
  `${todoLine({ todo }, paint)}\n${fields({
    Priority: todo.priority,
    Body: todo.body,
    Labels: todo.labels.join(', '),
    'Depends on': todo.depends_on.join(', '),
    Gates: todo.gates.join(', '),
    Scopes: todo.scopes.join(', '),
    Capabilities: todo.capabilities.join(', '),
    'Write scope': todo.write_scope,
    Checks: todo.checks.join(', '),
    Proof: todo.proof ? PROOF_TEXT[todo.proof] : todo.prove && 'a check must fail without this work',
    'Proved by': todo.proving_tests,
    Untested: todo.untested && `${todo.untested.reason} (${todo.untested.by})`,
    'Unnoticed lines': todo.broken_lines?.unnoticed?.map(unnoticedText),
    'Flaky tests': todo.flaky_tests,
    'Changed checks': todo.check_changes?.map(
      ({ check, paths, reason }) => `${check} (${listed(paths)}): ${oneLine(reason)}`,
    ),
    'Lost tests': todo.check_changes?.flatMap(({ lost_tests = [] }) => lost_tests),
    Review: todo.review && reviewText(todo.review),
    Effects: todo.effects.map(({ condition, status }) => `${condition} (${status})`),
    Claim: todo.claim && `${todo.claim.agent_id}, epoch ${todo.claim.epoch}, until ${todo.claim.expires_at}`,
    Branch: todo.branch,
    Code: todo.code && codeText(todo.code),
    Evidence: todo.evidence.map((ref) => `${evidenceText(ref, todo)}: ${ref.summary}${ref.url ? ` ${ref.url}` : ''}`),
    Notes: todo.notes.map(
      ({ at, by, text }) => `${paint.dim(`${toMinute(at)} ${oneLine(by)}:`)} ${text.replaceAll('\n', '\n  ')}`,
    ),
    'Still owed': todo.owed_effects,
    Summary: todo.summary,
    Successor: todo.successor,
  })}`;
