// Other tools are measured where they are installed. Set BENCH_BACKLOG or BENCH_LOOPX to the program, and
// BENCH_BACKLOG_PROJECT or BENCH_LOOPX_PROJECT to a project of theirs with 1,000 open items. For LoopX, those must be
// in a Goal named "bench".
import { COMMANDS } from './commands.js';
import { ms, sideBySide, time } from './measure.js';
import { state } from './states.js';

const PEERS = [
  {
    name: 'Backlog.md',
    variable: 'BENCH_BACKLOG',
    races: {
      list: [8, () => ['task', 'list', '--plain']],
      write: [6, () => ['task', 'create', 'One more thing', '--plain']],
    },
  },
  {
    name: 'LoopX',
    variable: 'BENCH_LOOPX',
    races: { 'should-run': [30, () => ['--format', 'json', 'quota', 'should-run', '--goal-id', 'bench']] },
  },
];

export default async function peers() {
  const dir = await state('peers');
  return PEERS.flatMap(({ name, variable, races }) => {
    const [program, project] = [process.env[variable], process.env[`${variable}_PROJECT`]];
    return Object.entries(races).map(([ours, [least, args]]) => {
      const row = { work: `${ours} against ${name}, 1,000 open`, target: `${least} × as fast` };
      if (!program || !project) return { ...row, measured: `not measured: ${variable} is not set` };
      const t = sideBySide(
        { ours: () => time(dir, COMMANDS[ours]()), theirs: () => time(project, [program, ...args()]) },
        5,
      );
      return {
        ...row,
        measured: `${ms(t.ours)} against ${ms(t.theirs)}: ${(t.theirs / t.ours).toFixed(1)} ×`,
        ok: t.theirs / t.ours >= least,
      };
    });
  });
}
