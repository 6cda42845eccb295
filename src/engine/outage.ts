import { EXIT, LoopxError } from '../core/errors.ts';

/** A remote that could not be reached, or a write of unknown outcome: time may mend it. */
export const isOutage = (error: unknown): error is LoopxError & { exit: 4 | 5 } =>
  error instanceof LoopxError && (error.exit === EXIT.unreachable || error.exit === EXIT.unknown);

/** The same, or a state that a person must mend first. Either way the turn is not at fault, and its result is kept. */
export const blocksWrites = (error: LoopxError) =>
  error.code === 'blocked_health' || error.code === 'history_rewritten' || isOutage(error);

/** The forge could not be asked, as opposed to having refused. */
export const isForgeOutage = ({ code, facts }: LoopxError) =>
  code === 'github_unreachable' || code === 'github_rate_limited' || Number(facts.status) >= 500;
