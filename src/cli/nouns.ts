import modules from '../generated/commands.ts';
import type { Command } from './command.ts';

/** The first word of every command, under the headings of the help page and in its order. */
export const NOUN_GROUPS: Record<string, Record<string, string>> = {
  'Start here:': {
    run: 'Have agents work on a Goal until it is one pull request',
    status: 'Where work stands, whom it waits for and who acts next',
    gate: 'Answer a question, or ask one',
    steer: 'Say what you want changed, at any time',
    board: 'Watch the work and answer questions in a browser',
    prove: 'Say which tests prove a branch, which it lost, and which lines nothing checks',
    demo: 'Play a night of work in a scratch folder, with no account',
  },
  'Steer the work:': {
    goal: 'Plan, show, pause and close Goals',
    todo: 'Add, claim and finish work',
    proposal: 'Put a plan change under review',
    import: 'Bring work in from another tracker',
  },
  'Set up and repair:': {
    init: 'Create or adopt the state branch',
    github: 'Connect GitHub: issues, questions, CI and agents on Actions',
    gitea: 'Connect Gitea or Forgejo: issues, questions and CI',
    host: 'Set up agent hosts',
    completion: 'Print a shell completion script',
    doctor: 'Find and mend faults in the set-up and the state',
    verify: 'Check every record and every commit',
  },
  'Read the record:': {
    log: 'List every step that was recorded',
    export: 'Write the state out as JSON, CSV or a plan',
    compare: 'Set runs of one task side by side',
  },
  'For agents and scripts:': {
    'start-goal': 'Start or join a Goal as an agent',
    turn: 'Take one bounded turn, or run agents unattended',
    quota: 'Decide whether to run, and limit the number of turns',
    evidence: 'Record and list what was seen',
    effect: 'Declare outside effects and read them back',
    monitor: 'Watch outside Conditions',
    agent: 'List agents and set a Vision',
    mcp: 'Serve the MCP tools over standard input and output',
  },
};

export const NOUNS = Object.values(NOUN_GROUPS).flatMap((nouns) => Object.entries(nouns));

export async function commandsOf(noun: string): Promise<Command[]> {
  return (await Promise.all((modules[noun] ?? []).map((load) => load()))).flatMap((module) => module.default);
}
