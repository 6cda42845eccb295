import { plural } from '../text.ts';

export const ENGINE_EVENTS = {
  jobs_dispatched: (e: { count: number; dispatch: string }) =>
    `Start ${plural(e.count, 'job')} on Actions as ${e.dispatch}`,
  job_ended: (e: { job: number; dispatch: string }) => `See job ${e.job} of ${e.dispatch} end`,
};
