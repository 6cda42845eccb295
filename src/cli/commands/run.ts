import { EXIT } from '../../core/errors.ts';
import { SANDBOX_MODES } from '../../core/sandbox.ts';
import type { RunInput } from '../../engine/supervisor/options.ts';
import { PRESET_NAMES } from '../../generated/host-table.ts';
import { command, dollars, list, number, toggle, value } from '../command.ts';
import { runReportText } from '../views/run-report.ts';

const EXITS = { closed: EXIT.ok, idle: EXIT.idle, max_time: EXIT.idle, interrupted: 130 };

export default [
  command({
    name: 'run',
    summary: 'Have agents plan and do the work, land it on one branch, and ask you only for answers and the merge',
    example: `loopx run "Add --format json, with tests" --with claude -j 4
loopx run --plan plan.yaml --test "npm test" --setup "npm ci" --budget 20 --with codex
loopx run`,
    access: 'none',
    args: [
      { field: 'objective', help: 'what to achieve; without it, the open Goal goes on', optional: true },
      { field: 'command', help: "the agent's own command, after --", optional: true, rest: true, afterDashes: true },
    ],
    flags: {
      with: list(
        'AGENT',
        `one of ${PRESET_NAMES.join(', ')}, or one with a model, as in claude:opus; a second stands in while the first is at its limit`,
      ),
      jobs: number('N', 'how many agents work at once; 1 unless set', { short: 'j' }),
      test: value('COMMAND', 'the check that all work must pass'),
      setup: value('COMMAND', 'makes a new work tree ready, such as "npm ci"'),
      build: value('COMMAND', 'runs before the checks on every commit, such as "npm run build"'),
      plan: value('FILE', 'a Markdown checklist, or a plan of loopx, Ralph or Task Master'),
      budget_usd: dollars('ask before spending more than this; 50 unless set, or none', {
        name: 'budget',
        choices: ['none'],
      }),
      approve_plan: toggle('start no work until you approve the plan, or steer it'),
      review: toggle('have a second agent review each Todo'),
      from: value('REF', 'start here, not from the default branch'),
      into: value('BRANCH', 'land on this branch, not on loopx/goal/GOAL'),
      all: toggle('serve every open Goal, and those opened later'),
      acp: toggle('the command after -- speaks the Agent Client Protocol'),
      sandbox: value('MODE', 'on unless set; agent runs the checks outside it, and off confines nothing', {
        choices: SANDBOX_MODES,
      }),
      timeout: value('DURATION', 'how long the agent may take for one turn; 1h unless set'),
      max_time: value('DURATION', 'save what is unfinished and stop after this long; exits 10'),
      until_idle: toggle('stop once only waits remain; exits 10'),
      public: toggle('create the state without asking, though anybody can read the repository'),
      ntfy: value('SERVER', 'send questions to your phone through this ntfy server, from now on; or off'),
      board: toggle('serve a web page on which you can watch the jobs and answer questions'),
    },
    run: async (session, input: RunInput & { board?: boolean }, call) =>
      (await import('../run/run.ts')).runFromCommandLine(session, input, call),
    text: runReportText,
    exit: ({ stopped }) => EXITS[stopped],
  }),
];
