type OnTodo<Facts = unknown> = { todo: string } & Facts;

const withText = (verb: string) => (e: OnTodo<{ text: string }>) => `${verb} ${e.todo}: ${e.text}`;

export const TODO_EVENTS = {
  todo_added: withText('Add'),
  todo_edited: withText('Edit'),
  todo_noted: withText('Note on'),
  todo_completed: withText('Complete'),
  todo_dropped: withText('Drop'),
  completion_failed: withText('Fail to complete'),
  todo_submitted: (e: OnTodo<{ text: string; lands?: true }>) =>
    e.lands ? `Offer ${e.todo} for landing: ${e.text}` : `Submit ${e.todo} for review: ${e.text}`,
  todo_deferred: (e: OnTodo<{ condition: string }>) => `Defer ${e.todo} until ${e.condition}`,
  todo_resumed: (e: OnTodo<{ condition: string }>) => `Resume ${e.todo}: ${e.condition} is met`,
  todo_superseded: (e: OnTodo<{ successor: string }>) => `Supersede ${e.todo} by ${e.successor}`,
  todo_reopened: (e: OnTodo) => `Reopen ${e.todo}`,
  todo_claimed: (e: OnTodo<{ agent: string }>) => `Claim ${e.todo} for ${e.agent}`,
  claim_renewed: (e: OnTodo) => `Renew the lease on ${e.todo}`,
  claim_released: (e: OnTodo) => `Release ${e.todo}`,
  claim_handed_over: (e: OnTodo<{ to: string }>) => `Hand ${e.todo} to ${e.to}`,
  claim_taken_over: (e: OnTodo<{ from?: string }>) => `Take over ${e.todo} from ${e.from ?? 'nobody'}`,
  effect_declared: (e: OnTodo<{ condition: string }>) => `Declare ${e.condition} as an effect of ${e.todo}`,
  effect_confirmed: (e: OnTodo<{ condition: string }>) => `Confirm ${e.condition} for ${e.todo}`,
  evidence_stated: (e: OnTodo<{ tier: string; text: string }>) => `Record ${e.tier} on ${e.todo}: ${e.text}`,
  lines_searched: (e: OnTodo<{ unnoticed: number }>) =>
    `Record the lines of ${e.todo} that no test notices: ${e.unnoticed}`,
  check_recorded: (e: { todo?: string; summary: string }) =>
    `Record that ${e.summary}${e.todo ? ` for ${e.todo}` : ''}`,
};
