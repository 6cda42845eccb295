import { steerGoal } from '../../app/steering/steer.ts';
import { command } from '../command.ts';
import { steeredText } from '../views/steering.ts';

export default [
  command({
    name: 'steer',
    summary: "Say what you want changed, before, during or after the work; a person's act",
    example: 'loopx steer "Call the flag --output, and leave the old one as an alias" --as-person',
    access: 'write',
    args: [{ field: 'text', help: 'what you want, in your own words', text: true }],
    run: steerGoal,
    text: steeredText,
  }),
];
