import type { GateView } from '../../app/gate/gate.ts';
import type { Code, Goal } from '../../core/model.ts';
import { evidenceText, PROOF_TEXT, reviewText } from '../../core/proof/label.ts';
import { listed, oneLine } from '../../core/text.ts';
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
    'Changed checks': todo.check_changes?.map(
      ({ check, paths, reason }) => `${check} (${listed(paths)}): ${oneLine(reason)}`,
    ),
    Review: todo.review && reviewText(todo.review),
    Effects: todo.effects.map(({ condition, status }) => `${condition} (${status})`),
    Claim: todo.claim && `${todo.claim.agent_id}, epoch ${todo.claim.epoch}, until ${todo.claim.expires_at}`,
    Branch: todo.branch,
    Code: todo.code && codeText(todo.code),
    Evidence: todo.evidence.map((ref) => `${evidenceText(ref, todo)}: ${ref.summary}${ref.url ? ` ${ref.url}` : ''}`),
    Notes: todo.notes.map(
      ({ at, by, text }) =>
        `${paint.dim(`${at.slice(0, 16).replace('T', ' ')} ${oneLine(by)}:`)} ${text.replaceAll('\n', '\n  ')}`,
    ),
    Summary: todo.summary,
    Successor: todo.successor,
  })}`;

export const gateText = ({ gate }: { gate: GateView }, paint: Paint) =>
  `${paint.bold(`Gate ${gate.id}`)} (${gate.status})\n${fields({
    Question: gate.question,
    Authority: gate.authority.join(', '),
    Scope: gate.scope,
    Blocks:
      gate.kind === 'user_gate' &&
      [gate.blocks_goal ? 'the whole Goal' : gate.todos.join(', '), gate.blocks_lane && `agent ${gate.blocks_lane}`]
        .filter(Boolean)
        .join('; '),
    Delivery:
      gate.status === 'open' &&
      [gate.delivery.status, gate.delivery.url, gate.delivery.error].filter(Boolean).join(' '),
    Answer: gate.answer && `${gate.answer.choice}, by ${gate.answer.by} (${gate.answer.via}) at ${gate.answer.at}`,
    Note: gate.answer?.note,
    'Answer with': gate.commands.map((line) => paint.cyan(line)),
  })}`;

export const goalText = ({ goal }: { goal: Goal }, paint: Paint) =>
  `${paint.bold(goal.id)} (${goal.status}${goal.reason ? `: ${oneLine(goal.reason)}` : ''})\n${fields({
    Objective: goal.objective,
    Acceptance: goal.acceptance.map(({ text, check }) => `- ${text}${check ? ` (check: ${check})` : ''}`),
    'Stop when': goal.stop_condition,
    Checks: goal.checks.join(', '),
    'Done when': goal.done_when,
    Quota: `${goal.quota.slots} in ${goal.quota.window}`,
    Card: Object.entries(goal.card ?? {}).map(([name, text]) => `${name}: ${text}`),
  })}`;
