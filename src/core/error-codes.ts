/** Every error code, and what it means for whoever must decide how to go on. docs/recovery.md lists the same codes. */

/** Who is at fault. `agent` is the agent's program, `work` is what it made, and `person` is whoever asked. */
export type Fault = 'work' | 'agent' | 'machine' | 'remote' | 'forge' | 'person' | 'nobody';

export interface ErrorKind {
  fault: Fault;
  /** Whether trying again can help: at once, after a wait, or not until somebody has changed something. */
  retry: 'now' | 'later' | 'no';
  /**
   * What else cannot go on: this turn, every write to the state, every request to the forge, a run that relies on
   * this machine's set-up, or the closing of a Goal whose audit has passed.
   */
  stops?: 'turn' | 'state' | 'forge' | 'run' | 'closing';
  /** A turn that ends with it has cost nothing, unless the agent reports a cost. */
  beforeWork?: true;
}

const WORK: ErrorKind = { fault: 'work', retry: 'now' };
const AGENT: ErrorKind = { fault: 'agent', retry: 'later' };
const TOO_EARLY: ErrorKind = { fault: 'person', retry: 'later' };
const PERSON: ErrorKind = { fault: 'person', retry: 'no' };

export const ERROR_KINDS = {
  // The change, the plan or the audit's report falls short. Another attempt can mend that.
  validation_failed: WORK,
  effect_pending: WORK,
  write_scope_violation: WORK,
  code_missing: WORK,
  code_not_pushed: WORK,
  check_changed: WORK,
  check_weakened: WORK,
  not_proved: WORK,
  credential_refused: WORK,
  merge_conflict: WORK,
  hook_failed: WORK,
  build_failed: WORK,
  change_refused: WORK,
  review_rejected: WORK,
  agent_stuck: WORK,
  audit_failed: WORK,
  evidence_missing: WORK,
  findings_invalid: WORK,
  audit_changed_code: WORK,

  // The agent's program did not run, or gave no usable answer.
  agent_failed: AGENT,
  invalid_result: AGENT,
  review_missing: AGENT,
  agent_not_started: { fault: 'agent', retry: 'no', stops: 'run', beforeWork: true },
  unknown_model: { fault: 'agent', retry: 'no', stops: 'run', beforeWork: true },
  host_missing: { fault: 'agent', retry: 'no', stops: 'run' },
  host_version: { fault: 'agent', retry: 'no', stops: 'run' },

  // This machine, or a command that prepares it.
  git_failed: { fault: 'machine', retry: 'later', stops: 'state' },
  git_read_only: { fault: 'machine', retry: 'later', stops: 'state' },
  disk_full: { fault: 'machine', retry: 'later', stops: 'state' },
  setup_failed: { fault: 'machine', retry: 'later', beforeWork: true },
  machine_fails: { fault: 'machine', retry: 'later' },
  workspace_lost: { fault: 'machine', retry: 'later' },
  before_turn_failed: { fault: 'machine', retry: 'later', beforeWork: true },
  sandbox_failed: { fault: 'machine', retry: 'later' },
  sandbox_unavailable: { fault: 'machine', retry: 'no', stops: 'run' },
  sandbox_blocks: { fault: 'machine', retry: 'no' },
  publish_failed: { fault: 'machine', retry: 'later' },
  port_unavailable: { fault: 'machine', retry: 'later' },
  unwritable_file: { fault: 'machine', retry: 'no' },
  host_file_unwritable: { fault: 'machine', retry: 'no' },
  git_missing: { fault: 'machine', retry: 'no' },
  program_missing: { fault: 'machine', retry: 'no' },
  internal: { fault: 'machine', retry: 'no' },
  demo_failed: { fault: 'machine', retry: 'no' },

  // The git remote.
  remote_unreachable: { fault: 'remote', retry: 'later', stops: 'state' },
  outcome_unknown: { fault: 'remote', retry: 'later', stops: 'state' },
  contention: { fault: 'remote', retry: 'later', stops: 'state' },
  push_refused: { fault: 'remote', retry: 'no', stops: 'state' },

  // The forge.
  github_unreachable: { fault: 'forge', retry: 'later', stops: 'forge' },
  github_rate_limited: { fault: 'forge', retry: 'later', stops: 'forge' },
  github_token_invalid: { fault: 'forge', retry: 'no', stops: 'forge' },
  github_token_missing: { fault: 'forge', retry: 'no' },
  github_forbidden: { fault: 'forge', retry: 'no' },
  github_failed: { fault: 'forge', retry: 'no' },
  gitea_unreachable: { fault: 'forge', retry: 'later', stops: 'forge' },
  gitea_token_invalid: { fault: 'forge', retry: 'no', stops: 'forge' },
  gitea_token_missing: { fault: 'forge', retry: 'no' },
  gitea_forbidden: { fault: 'forge', retry: 'no' },
  gitea_failed: { fault: 'forge', retry: 'no' },
  not_on_gitea: { fault: 'forge', retry: 'no', stops: 'forge' },
  merge_request_failed: { fault: 'forge', retry: 'no' },

  // Nobody did anything wrong.
  interrupted: { fault: 'nobody', retry: 'later' },
  turn_stopped: { fault: 'nobody', retry: 'later' },
  usage_limit: { fault: 'nobody', retry: 'later', beforeWork: true },
  tip_fails: { fault: 'nobody', retry: 'later' },
  branch_moved: { fault: 'nobody', retry: 'now' },
  newer_edit: { fault: 'nobody', retry: 'now' },
  landing_outdated: { fault: 'nobody', retry: 'now' },
  no_open_turn: { fault: 'nobody', retry: 'no', stops: 'turn' },
  stale_turn: { fault: 'nobody', retry: 'no', stops: 'turn' },
  stale_epoch: { fault: 'nobody', retry: 'no', stops: 'turn' },
  turn_expired: { fault: 'nobody', retry: 'no', stops: 'turn' },
  goal_closed: { fault: 'nobody', retry: 'no', stops: 'turn' },
  acceptance_unconfirmed: { fault: 'nobody', retry: 'no', stops: 'closing' },
  merge_pending: { fault: 'nobody', retry: 'no', stops: 'closing' },

  // A person has something to mend first.
  blocked_health: { fault: 'person', retry: 'no', stops: 'state' },
  history_rewritten: { fault: 'person', retry: 'no', stops: 'state' },
  no_agent_command: { fault: 'person', retry: 'no', stops: 'run' },
  no_checks: { fault: 'person', retry: 'no', stops: 'run' },
  work_tree_dirty: { fault: 'person', retry: 'no', beforeWork: true },

  // The request is in order, and comes too early.
  claim_held: TOO_EARLY,
  gate_blocked: TOO_EARLY,
  dependency_open: TOO_EARLY,
  write_scope_conflict: TOO_EARLY,
  runner_active: TOO_EARLY,
  goal_inactive: TOO_EARLY,
  todo_in_review: TOO_EARLY,

  // The request is wrong, or a rule forbids it.
  agent_exists: PERSON,
  agent_required: PERSON,
  branch_holds_code: PERSON,
  branch_in_use: PERSON,
  branch_name_conflict: PERSON,
  capability_missing: PERSON,
  command_declined: PERSON,
  confirmation_required: PERSON,
  dependency_cycle: PERSON,
  doctor_failed: PERSON,
  dropped_dependency: PERSON,
  duplicate_id: PERSON,
  empty_proposal: PERSON,
  file_exists: PERSON,
  filter_unusable: PERSON,
  format_too_new: PERSON,
  fresh_agent_registration_required: PERSON,
  gate_answered: PERSON,
  gate_blocks_nothing: PERSON,
  gate_withdrawn: PERSON,
  github_only: PERSON,
  goal_mismatch: PERSON,
  goal_selection_gate: PERSON,
  host_config_broken: PERSON,
  host_file_exists: PERSON,
  host_selection_gate: PERSON,
  id_taken: PERSON,
  into_fixed: PERSON,
  invalid_answer: PERSON,
  invalid_condition: PERSON,
  invalid_config: PERSON,
  invalid_duration: PERSON,
  invalid_glob: PERSON,
  invalid_id: PERSON,
  invalid_input: PERSON,
  invalid_login: PERSON,
  invalid_op_id: PERSON,
  invalid_plan: PERSON,
  invalid_rrule: PERSON,
  invalid_run: PERSON,
  invalid_state: PERSON,
  invalid_time: PERSON,
  invalid_url: PERSON,
  mcp_not_initialized: PERSON,
  monitor_in_use: PERSON,
  no_bootstrap: PERSON,
  no_budget: PERSON,
  no_code_remote: PERSON,
  no_commits: PERSON,
  no_git_identity: PERSON,
  no_goal: PERSON,
  no_items: PERSON,
  no_tracker: PERSON,
  no_work_tree: PERSON,
  not_a_repository: PERSON,
  not_a_state: PERSON,
  not_claimed: PERSON,
  not_found: PERSON,
  not_initialized: PERSON,
  not_on_github: PERSON,
  op_id_conflict: PERSON,
  person_required: PERSON,
  proposal_exists: PERSON,
  proposal_failed: PERSON,
  proposal_moved: PERSON,
  remote_ambiguous: PERSON,
  remote_empty: PERSON,
  repository_public: PERSON,
  revert_failed: PERSON,
  runner_finishes: PERSON,
  several_goals: PERSON,
  signing_failed: PERSON,
  stale_page: PERSON,
  state_checked_out: PERSON,
  state_diverged: PERSON,
  state_is_local: PERSON,
  state_is_shared: PERSON,
  state_location_unclear: PERSON,
  state_url_missing: PERSON,
  thread_binding_selection_required: PERSON,
  tier_reserved: PERSON,
  todo_finished: PERSON,
  todo_not_open: PERSON,
  todo_open: PERSON,
  turn_open: PERSON,
  unknown_agent: PERSON,
  unknown_check: PERSON,
  unknown_effect: PERSON,
  unknown_gate: PERSON,
  unknown_goal: PERSON,
  unknown_host: PERSON,
  unknown_host_surface: PERSON,
  unknown_issue: PERSON,
  unknown_monitor: PERSON,
  unknown_preset: PERSON,
  unknown_proposal: PERSON,
  unknown_remote: PERSON,
  unknown_revision: PERSON,
  unknown_todo: PERSON,
  unreadable: PERSON,
  unreadable_file: PERSON,
  usage: PERSON,
  verify_failed: PERSON,
} satisfies Record<string, ErrorKind>;

export type ErrorCode = keyof typeof ERROR_KINDS;

/** An error, or the failure of a turn. */
interface Coded {
  code: ErrorCode;
}

export const kindOf = ({ code }: Coded): ErrorKind => ERROR_KINDS[code];

/** For the code in a receipt, which another release may have written. One that is not in the table has no kind. */
export const kindOfStored = (code: string | undefined): ErrorKind | undefined =>
  code !== undefined && Object.hasOwn(ERROR_KINDS, code) ? ERROR_KINDS[code as ErrorCode] : undefined;

/** The turn was stopped from outside. That says nothing against the work, the agent or its machine. */
export const wasStopped = (kind: ErrorKind | undefined) => kind?.fault === 'nobody' && kind.retry === 'later';

/** Somebody else wrote first, so the step is decided again on what is there now. */
export const lostRace = (error: Coded) => kindOf(error).fault === 'nobody' && kindOf(error).retry === 'now';

/** The state or the forge takes no write for now. The turn is not at fault, and its result is kept. */
export const blocksWrites = (error: Coded) => kindOf(error).stops === 'state' || kindOf(error).fault === 'forge';
