/** `loopx prove`: the judge of a runner's turns, for any branch and with no Goal or state. */

import { join } from 'node:path';
import { PRESETS } from '../../agents/catalog.ts';
import { CONFIG_PATH } from '../../app/config/loaded.ts';
import { parseConfig } from '../../app/config/parse.ts';
import { configTextAt } from '../../app/config/pin.ts';
import type { Session } from '../../app/session/session.ts';
import { namingChecks } from '../../app/todo/judge.ts';
import { invalid } from '../../core/errors.ts';
import { type Config, given, same } from '../../core/model.ts';
import type { BranchVerdict } from '../../core/proof/branch-verdict.ts';
import { lossInWords, type Proof, type WeakenedCheck } from '../../core/proof/proof.ts';
import { blindSpotOf } from '../../core/proof/results/blind-spots.ts';
import { redacted } from '../../core/secrets.ts';
import { listed, required } from '../../core/text.ts';
import { durationMs } from '../../core/time.ts';
import { awayFromCheckout } from '../../exec/environment.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { uncommittedFiles } from '../../git/checkout-status.ts';
import { judge } from '../../proof/judge.ts';
import { KnownRuns } from '../../proof/known-runs.ts';
import { searchBrokenLines } from '../../proof/search.ts';
import { type Checkout, logsIn } from '../../workspace/checkout.ts';
import { TreeManager } from '../../workspace/tree-manager.ts';
import { subfolderOf } from '../clone/private-clone.ts';
import { fromTop } from '../start/subfolder.ts';
import { usualCommands } from '../start/usual-commands.ts';
import { type Range, rangeOf, reasonOnBranch } from './branch.ts';
import { reportInCi } from './in-ci.ts';
import { prepareForBranch, sandboxForProof } from './sandbox.ts';

export interface ProveInput {
  /** The branch or commit that HEAD is compared with, by their merge base. */
  base?: string;
  test?: string;
  setup?: string;
  build?: string;
  /** How long the search for unnoticed lines may take. */
  max_time?: string;
}

/** The config of the merge base counts, so that a branch cannot choose its own checks. */
async function configFor(session: Session, { base, commit }: Range, input: ProveInput, warnings: string[]) {
  const { git } = session.repo;
  const text = configTextAt(git, base);
  const found = text === undefined ? session.config : parseConfig(text).config;
  if (!input.test && !same(found.checks, session.config.checks))
    warnings.push(`Your ${CONFIG_PATH} has other checks than that of the merge base, which is the one that counts.`);
  const folder = subfolderOf(session);
  const typed = (name: 'test' | 'setup' | 'build') =>
    input[name] === undefined ? undefined : fromTop(folder, required(input[name], `--${name}`));
  const hasChecks = Object.keys(found.checks ?? {}).length > 0;
  const usual = hasChecks ? undefined : await usualCommands(git, commit, folder);
  const test = typed('test') ?? (usual && fromTop(folder, usual.withoutSetup ?? usual.test));
  if (!test && !hasChecks)
    throw invalid(
      'no_checks',
      'There is no check. Name the command that runs the tests.',
      'loopx prove --test COMMAND',
    );
  const checks = test ? { test: { ...found.checks?.test, run: test } } : found.checks;
  const sandbox = text === undefined ? undefined : found.sandbox;
  return { ...found, ...given({ setup: typed('setup'), build: typed('build') }), checks, sandbox } satisfies Config;
}

/** The branch may be anybody's, so its commands get no key. Their logs stay out of the work tree. */
function checkoutOf(session: Session, config: Config, sandbox: Sandbox | undefined): Checkout {
  const env = awayFromCheckout(session.options.env);
  const policy = {
    env,
    sandbox,
    allowances: config.sandbox,
    withhold: { modelKeys: PRESETS.flatMap(({ keyVariables }) => keyVariables) },
  };
  const newLog = logsIn(join(session.repo.gitDir, 'loopx', 'prove-logs'));
  return { ...session.withLaunching({ policy, newLog }).checkout, config };
}

const lossesOf = (weakened: WeakenedCheck) =>
  weakened.lost_tests ?? `Check "${weakened.check}" ${lossInWords(weakened)}.`;

function labelOf(proof: Proof | undefined, { ok, isEmpty }: { ok: boolean; isEmpty: boolean }): BranchVerdict['proof'] {
  if (!proof) return null;
  return isEmpty ? 'no_change' : ok && proof.tested?.kind === 'proved' ? 'proved' : 'checks_pass';
}

export async function prove(
  session: Session,
  input: ProveInput = {},
): Promise<BranchVerdict & { warnings?: string[] }> {
  const { repo, options } = session;
  const limitMs = durationMs(input.max_time ?? '2m');
  if (!repo.top)
    throw invalid('not_a_repository', 'A bare repository has no branch checked out.', 'git clone . FOLDER');
  const range = await rangeOf(repo, options.env, input.base);
  const warnings: string[] = [];
  const changed = await uncommittedFiles(repo.top, options.env);
  if (changed.length) warnings.push(`Only what is committed is judged, and not your changes to ${listed(changed)}.`);
  const config = await configFor(session, range, input, warnings);
  const confined = await sandboxForProof(session, warnings);
  const checkout = checkoutOf(session, config, confined?.sandbox);

  const request = { tree: range.commit, base: range.base, known: new KnownRuns(), trees: new TreeManager() };
  const judgeAndSearch = async () => {
    if (confined) await prepareForBranch(confined.sandbox, checkout, request.trees, range.base);
    const checks = Object.keys(config.checks ?? {});
    const { runs, proof } = await judge(checkout, {
      ...request,
      checks,
      runsIn: 'trial_tree',
      asks: 'proof',
      insists: true,
    });
    const search = { ...request, checks: namingChecks(runs), stop: AbortSignal.timeout(limitMs) };
    return {
      runs,
      proof,
      lines: proof?.brokenLines && { ...proof.brokenLines, ...(await searchBrokenLines(checkout, search)) },
    };
  };
  const { runs, proof, lines } = await judgeAndSearch().finally(() =>
    Promise.all([request.trees.removeTrialTrees(), confined?.close()]),
  );

  const { weakened = [], tested, changesCode, flaky = [] } = proof ?? {};
  const reason = weakened.length ? await reasonOnBranch(repo.git, range, weakened) : undefined;
  const isEmpty = (await repo.git.run(['diff', '--quiet', '--no-ext-diff', range.base, range.commit, '--'])).ok;
  const { unnoticed = [], ...searched } = lines ?? { search: 'pending' };
  const ok = !!proof && (weakened.length === 0 || !!reason);
  const verdict: BranchVerdict = {
    ok,
    proof: labelOf(proof, { ok, isEmpty }),
    proving_tests: tested?.kind === 'proved' ? tested.tests : [],
    lost_tests: weakened.flatMap(lossesOf),
    unnoticed,
    flaky_tests: flaky,
    why: changesCode && tested?.kind !== 'proved' ? tested?.why : undefined,
    check_change: reason,
    broken_lines: lines && searched,
    ...range,
    checks: runs.map(({ run: { check, result, summary, output }, log }) => ({
      check,
      run: redacted(config.checks?.[check]?.run ?? ''),
      result,
      summary,
      ...(result === 'failed' && { output, log }),
    })),
  };
  if (proof) warnings.push(...runs.flatMap(({ run, report }) => blindSpotOf(run.check, report) ?? []));
  return { ...verdict, warnings: [...warnings, ...(await reportInCi(session, verdict))] };
}
