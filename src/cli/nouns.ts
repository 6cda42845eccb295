import modules from '../generated/commands.ts';
import type { Command } from './command.ts';

/** The first word of every command, in the order of the help page. */
const SUMMARIES = {
  run: 'Have agents work on a Goal until it is one pull request',
  status: 'Where work stands, whom it waits for and who acts next',
  init: 'Create or adopt the state branch',
  'start-goal': 'Start or join a Goal as an agent',
  goal: 'Plan, show, pause and close Goals',
  todo: 'Add, claim and finish work',
  gate: 'Ask a person, and answer',
  turn: 'Take one bounded turn, or run agents unattended',
  quota: 'Decide whether to run, and set the budget',
  evidence: 'Record and list what was seen',
  effect: 'Declare outside effects and read them back',
  monitor: 'Watch outside Conditions',
  agent: 'List agents and set a Vision',
  proposal: 'Put a plan change under review',
  github: 'Connect GitHub: delivery, answers and CI',
  host: 'Set up agent hosts',
  mcp: 'Serve the MCP tools over standard input and output',
  board: 'Show the state as a web page',
  log: 'List transitions',
  import: 'Bring work in from another tracker',
  export: 'Write the state out as JSON, CSV or a plan',
  compare: 'Set runs of one task side by side',
  verify: 'Check every record and every commit',
  doctor: 'Find and mend faults in the set-up and the state',
  completion: 'Print a shell completion script',
  demo: 'Play the worked example in a scratch folder',
};

export const NOUNS = Object.entries(SUMMARIES).filter(([noun]) => noun in modules);

export async function commandsOf(noun: string): Promise<Command[]> {
  return (await Promise.all((modules[noun] ?? []).map((load) => load()))).flatMap((module) => module.default);
}
