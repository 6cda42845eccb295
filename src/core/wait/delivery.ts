import type { GoalState } from '../model.ts';

/** Forgets that a notice was sent, so that it is sent again the next time that it applies. */
export function forgetDelivery({ progress }: GoalState, key: string) {
  const { [key]: _, ...others } = progress.notices ?? {};
  progress.notices = Object.keys(others).length ? others : undefined;
}
