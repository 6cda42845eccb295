import { list, text, value } from './command.ts';

/** The plan fields of a Goal, which `start-goal` and `goal edit` share. */
export const GOAL_FLAGS = {
  objective: text('what the Goal is to achieve'),
  acceptance: list('TEXT', 'an acceptance item'),
  stop_condition: text('a Condition that pauses the Goal, or advice in prose'),
  checks: list('NAME', 'a check that every Todo must pass', { name: 'check' }),
  done_when: value('WHEN', 'validated, pushed or merged', { choices: ['validated', 'pushed', 'merged'] }),
};
