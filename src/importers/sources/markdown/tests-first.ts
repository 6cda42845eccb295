/** Finds the tests that a plan wants to see fail, and the steps that make them pass. Failing tests cannot land alone. */
import { enclosing } from './checkboxes.ts';
import { type Step, withoutNumber } from './step.ts';

/** "Write contract tests for…" or "Integration test: …", but not "Add a parser with tests" or "Create the test database". */
const WRITES_TESTS =
  /^(?:(?!(?:with|and tests|run|re-run|verify|ensure|confirm|fix|implement|configure|set|setup|install)\b)\S+ +){0,5}?tests?(?:$|[:,.(]| +(?:[^\p{L}\s]|(?:for|in|that|to|of|on|at|and|cases?|covering|verifying|asserting|reproducing|first|before|GET|POST|PUT|PATCH|DELETE)\b))/iu;
const RUNS_TESTS = /^(?:re-?run|run|verify|ensure|confirm)\b.{0,80}\btests?\b/i;
const CHECKPOINT = /^(?:final )?checkpoint[*_]*(?: \d+)?\s*(?:$|[:(–—-])/i;
/** "Transport Layer Checkpoint" may as well name something to build, so its details must only check. */
const NAMED_CHECKPOINT = /^(?:\S+ ){1,3}checkpoint$/i;
const CHECKING_LINE = /^\s*(?:[-*+] +)?(?:ensure|verify|confirm|check|test|run|ask|review)\b/i;
const MUST_FAIL =
  /\bfail(?:s|ing)?[*_]* (?:first|initially|before|until|on (?:the )?unfixed)\b|\b(?:write|add|create) (?:an? |the )?failing\b|\b(?:ensure|verify|confirm|watch|see) (?:that )?(?:they|them|it|(?:the )?tests?) fails?\b(?! (?:with|when|if|for)\b)|\bexpected to fail\b/i;
const SHOUTED = /\bMUST FAIL\b|[([]RED[)\]]/;
const TESTS_HEADING = /^(?:(?:contract|unit|integration|write|failing) )?tests\b/i;
const TESTS_FIRST_HEADING = /\bTDD\b|\btests?[ -]first\b/i;
/** How a Kiro bugfix plan ends each of its fixes. One test at its start may be for all of them. */
const NOW_PASSES = /\btests? now pass/i;
/** How far from its tests their code is looked for. */
const NEARBY = 40;
/** A file's name up to its last dot, such as `parser` or `parser.test`. */
const FILE_STEM = /(?<![\w.-])[\w.-]{1,100}(?=\.[a-z]{1,5}\b)/gi;
const TEST_AFFIX = /^test[_-]|[._-](?:test|spec)$|Tests?$/;
const IMPLEMENTATION = /\bimplementation\b|^integration$/i;

const saysMustFail = (text: string) => MUST_FAIL.test(text) || SHOUTED.test(text);

export const writesTests = ({ title }: Step) => WRITES_TESTS.test(withoutNumber(title));

/** A step that only runs tests which other steps wrote. */
export const runsTests = ({ title }: Step) => RUNS_TESTS.test(withoutNumber(title));

export function isCheckpoint({ title, body }: Step): boolean {
  const name = withoutNumber(title);
  return (
    CHECKPOINT.test(name) || (NAMED_CHECKPOINT.test(name) && body.split('\n').every((line) => CHECKING_LINE.test(line)))
  );
}

const isAboutTests = (step: Step) => writesTests(step) || (runsTests(step) && saysMustFail(step.title));

/** For each step that starts a run of failing tests, the index of the last step that must land with it. */
export function failingStretches(steps: Step[]): Map<number, number> {
  const stretches = new Map<number, number>();
  for (let start = 0; start < steps.length; start++) {
    const first = steps[start] as Step;
    if (!isTestStep(first)) continue;
    let code = start;
    while (continuesTests(steps[code])) code++;
    const failing = steps.slice(start, code).findIndex((_, offset) => mustFail(steps, start + offset, code));
    if (code === steps.length) break;
    const end = failing >= 0 ? lastStepFor(steps, start + failing, code) : laterStepWithFile(steps, start, code);
    if (end !== undefined) stretches.set(start + Math.max(failing, 0), end);
    start = end ?? code - 1;
  }
  return stretches;
}

const isUnderTests = ({ section, stage, hasNoId }: Step) =>
  !hasNoId &&
  !/^implementation\b/i.test(section.heading) &&
  [section.heading, stage.title].some((title) => TESTS_HEADING.test(title));

const isTestStep = (step: Step) => isAboutTests(step) || isUnderTests(step);

const continuesTests = (step?: Step) => !!step && (isTestStep(step) || isCheckpoint(step) || step.joins === 'previous');

/** `code` is the index of the first step after these tests. */
function mustFail(steps: Step[], index: number, code: number): boolean {
  const [step, before, after] = [steps[index] as Step, steps[index - 1], steps[code]];
  // The first heading is the document's own, whose words are about no step in particular.
  const sections = enclosing(step.section).filter(({ level }) => level > 1);
  const notes = sections.flatMap(({ prose }) => prose.slice(0, 5).map(({ text }) => text));
  if ([step.title, step.body, ...notes].some(saysMustFail)) return true;
  // A task heading holds its own code, so "(TDD)" there says how to do that one task.
  if (sections.some(({ heading }) => heading !== step.text && TESTS_FIRST_HEADING.test(heading))) return true;
  // Spec-kit puts the tests of a user story before its code, whether or not it says so again.
  if (step.hasNoId || after?.stage !== step.stage) return false;
  const opensStory = before?.stage !== step.stage && step.labels.some((label) => /^US\d+$/.test(label));
  return opensStory || (isUnderTests(step) && IMPLEMENTATION.test(after.section.heading));
}

/** The code for the tests ends with its stage, or sooner where the plan runs the tests. */
function lastStepFor(steps: Step[], start: number, code: number): number {
  const ahead = steps.slice(code, code + NEARBY);
  const nextTests = ahead.findIndex((step) => writesTests(step) && saysMustFail(`${step.title}\n${step.body}`));
  const lastProof = ahead
    .slice(0, nextTests < 0 ? undefined : nextTests)
    .findLastIndex(({ title }) => NOW_PASSES.test(title));
  if (lastProof >= 0) return code + lastProof;
  // Tests that fill a spec-kit phase of their own are for all of the implementation, which may take several phases.
  const hasOwnPhase = !steps[start]?.hasNoId && steps[start]?.stage !== steps[code]?.stage;
  for (let index = code; ; index++) {
    const [step, next] = [steps[index] as Step, steps[index + 1]];
    if (!next || (runsTests(step) && !saysMustFail(step.title))) return index;
    if (next.stage !== step.stage && !(hasOwnPhase && IMPLEMENTATION.test(next.stage.title))) return index;
  }
}

/** Tests in test_parser.py come before their code if a later step of the stage is the first to name parser.py. */
function laterStepWithFile(steps: Step[], start: number, code: number): number | undefined {
  const stemsIn = ({ title }: Step): string[] => title.match(FILE_STEM) ?? [];
  const earlier = new Set(steps.slice(Math.max(0, start - NEARBY), start).flatMap(stemsIn));
  const tested = steps
    .slice(start, code)
    .flatMap(stemsIn)
    .flatMap((stem) => (TEST_AFFIX.test(stem) ? stem.replace(TEST_AFFIX, '') : []))
    .filter((stem) => !earlier.has(stem));
  const ahead = steps.slice(code, code + NEARBY).filter(({ stage }) => stage === steps[start]?.stage);
  const firsts = tested.map((stem) => ahead.findIndex((step) => stemsIn(step).includes(stem)));
  const last = firsts.reduce((a, b) => Math.max(a, b), -1);
  return last < 0 ? undefined : code + last;
}
