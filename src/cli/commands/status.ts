import { status } from '../../app/status.ts';
import { command } from '../command.ts';
import { statusText } from '../views/status.ts';

export default [
  command({
    name: 'status',
    summary: 'Show where work stands, whom it waits for and who acts next',
    example: 'loopx status',
    access: 'read',
    run: status,
    text: statusText,
  }),
];
