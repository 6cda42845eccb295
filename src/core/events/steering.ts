export const STEERING_EVENTS = {
  goal_steered: (e: { goal: string; text: string }) => `Steer Goal ${e.goal}: ${e.text}`,
  request_answered: (e: { request: string; text: string }) =>
    `Answer request ${e.request}${e.text ? `: ${e.text}` : ''}`,
  revert_asked: (e: { todo: string }) => `Ask for the revert of ${e.todo}`,
  todo_reverted: (e: { todo: string; branch: string }) => `Take ${e.todo} out of ${e.branch}`,
  lessons_written: (e: { file: string }) => `Add the standing lessons to ${e.file}`,
};
