import type { Delivery } from '../../../core/model.ts';
import type { Step } from '../step.ts';

const wasNeverSent = ({ status, posts, error }: Delivery) => status === 'undelivered' && !posts?.length && !error;

/** That runners work on a Goal, and that a pull request is a draft, were each an entry among the Goal's notices. */
export const notices: Step = {
  goal({ progress, pulls }) {
    const entries = Object.entries(progress.notices ?? {});
    const kept = entries.filter(([key, delivery]) => {
      const draft = key.startsWith('draft:') ? pulls.get(key.slice('draft:'.length)) : undefined;
      if (draft) draft.draft = true;
      else if (key === 'runner') progress.worked_by_runner = true;
      else return true;
      return !wasNeverSent(delivery);
    });
    if (kept.length < entries.length) progress.notices = kept.length ? Object.fromEntries(kept) : undefined;
  },
};
