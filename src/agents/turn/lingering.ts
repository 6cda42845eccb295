import type { HostReport } from './report.ts';

/** How long a host may stay in each state. One that waits at a limit gets long enough for a limit per minute to pass. */
const PATIENCE_MS = { working: undefined, finished: 5000, waiting: 70_000 };

/** Calls `stop` for a host that has finished and does not exit, or that sleeps until its usage limit resets. */
export function watchLingering(report: HostReport, stop: () => void) {
  let state = report.state;
  let timer: NodeJS.Timeout | undefined;
  return {
    /** To be called whenever the report may have changed. */
    update() {
      if (state === report.state) return;
      state = report.state;
      clearTimeout(timer);
      if (PATIENCE_MS[state]) timer = setTimeout(stop, PATIENCE_MS[state]);
    },
    cancel: () => clearTimeout(timer),
  };
}
