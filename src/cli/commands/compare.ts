import { dollars } from '../../core/limits/usage.ts';
import { listed, oneLine, plural } from '../../core/text.ts';
import { table } from '../../render/layout.ts';
import type { Paint } from '../../render/paint.ts';
import { type Comparison, type Figure, MEASURES, type Measure } from '../../reports/compare.ts';
import { command } from '../command.ts';

const NAMES = Object.keys(MEASURES) as Measure[];
/** With fewer runs than this on a side, the text says that a difference may be chance. */
const FEWEST_RUNS_TO_TRUST = 10;

function amount(name: Measure, value: number): string {
  const { unit } = MEASURES[name];
  if (unit === 'rate') return `${Math.round(value * 100)} points`;
  if (unit === 'usd') return dollars(value);
  if (unit === 'count') return String(value);
  const [size, letter] = value >= 7200 ? [3600, 'h'] : value >= 120 ? [60, 'm'] : [1, 's'];
  return `${Number((value / size).toFixed(1))}${letter}`;
}

function cell(name: Measure, { known, value, min, max }: Figure, runs: number): string {
  if (value === null) return 'unknown';
  const range = min === max ? '' : ` (${amount(name, Number(min))} to ${amount(name, Number(max))})`;
  const figure =
    MEASURES[name].unit === 'rate' ? `${Math.round(value * known)} of ${known}` : amount(name, value) + range;
  return known < runs ? `${figure}, ${runs - known} unknown` : figure;
}

function verdict({ kind, mismatches, approaches, differences, runs }: Comparison, paint: Paint): string[] {
  if (kind === 'experience') {
    const reasons = mismatches.flatMap(({ setting, values, unknown }) => [
      ...(values.length > 1
        ? [
            `${setting} differs: ${listed(
              values.map((each) => oneLine(JSON.stringify(each), 80)),
              4,
            )}`,
          ]
        : []),
      ...(unknown ? [`${setting} is not recorded for ${unknown} of ${plural(runs, 'run')}`] : []),
    ]);
    if (approaches.length < 2) reasons.push('there is only one approach');
    return [
      [paint.yellow('This is experience, not a controlled comparison, and it shows no uplift:'), ...reasons].join(
        '\n- ',
      ),
    ];
  }
  const signed = (name: Measure, value: number | null) =>
    value === null ? 'unknown' : value === 0 ? 'same' : `${value > 0 ? '+' : '-'}${amount(name, Math.abs(value))}`;
  const fewest = Math.min(...approaches.map((each) => each.runs));
  return [
    paint.green('Controlled: task, runner, model, verifier and budget are the same in every run.'),
    table([
      ['Difference', ...differences.map(({ approach, baseline }) => `${approach} against ${baseline}`)],
      ...NAMES.map((name) => [
        MEASURES[name].label,
        ...differences.map(({ measures }) => signed(name, measures[name])),
      ]),
    ]),
    ...(fewest < FEWEST_RUNS_TO_TRUST
      ? [paint.yellow(`With ${plural(fewest, 'run')} on one side, a difference may be chance.`)]
      : []),
  ];
}

export default [
  command({
    name: 'compare',
    summary: 'Set seven measures of several runs side by side, and say whether the comparison is fair',
    example: 'loopx compare conversation.yaml host-goal.yaml report.json',
    access: 'none',
    args: [{ field: 'files', help: 'records of runs, as JSON or YAML; "goal report --json" prints one', rest: true }],
    runBare: async (input: { files: string[] }, { options }) =>
      (await import('../../reports/run-files.ts')).compareRuns(options, input),
    text(result, paint) {
      const { approaches } = result;
      const rows = [
        ['', ...approaches.map(({ approach }) => approach)],
        ['Runs', ...approaches.map(({ runs }) => String(runs))],
        ...NAMES.map((name) => [
          MEASURES[name].label,
          ...approaches.map(({ measures, runs }) => cell(name, measures[name], runs)),
        ]),
      ];
      return [table(rows, (text, _, row) => (row ? text : paint.bold(text))), ...verdict(result, paint)].join('\n\n');
    },
  }),
];
