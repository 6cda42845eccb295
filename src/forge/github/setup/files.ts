/** The files that set-up writes, and the secrets that they read. core/layout.ts has those that the store must know. */

import { WORKFLOW_PATH } from '../../../core/layout.ts';

const SCHEDULE_WORKFLOW_FILE = 'loopx-schedule.yml';
export const AGENT_WORKFLOW_FILE = 'loopx-agent.yml';

export const WORKFLOW_FOLDER = '.github/workflows';
export const SCHEDULE_WORKFLOW_PATH = `${WORKFLOW_FOLDER}/${SCHEDULE_WORKFLOW_FILE}`;
export const AGENT_WORKFLOW_PATH = `${WORKFLOW_FOLDER}/${AGENT_WORKFLOW_FILE}`;
export const OWN_WORKFLOWS = [WORKFLOW_PATH, SCHEDULE_WORKFLOW_PATH, AGENT_WORKFLOW_PATH];

/** How each of those files starts. */
export const WORKFLOW_HEADER = '# Written by `loopx github setup`.';

export const STATE_TOKEN = 'LOOPX_STATE_TOKEN';
export const APP_ID_VARIABLE = 'LOOPX_APP_CLIENT_ID';
export const APP_KEY_SECRET = 'LOOPX_APP_KEY';
