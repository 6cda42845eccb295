import { given } from '../../../core/model.ts';
import type { Fields } from '../../../core/protected.ts';
import { mappingsIn, type Step } from '../step.ts';

const KINDS = { failed: 'The turn failed: ', unfinished: 'The work is unfinished: ', dropped: 'Dropped: ' };
const USAGE_LIMIT = `${KINDS.failed}The agent has reached its usage limit: `;
const AGENT_SAID = '\nThe agent had said: ';
const LOG = 'The whole log: ';

/** The cause was the first line. The output and the paths of logs followed it, and the agent's words came last. */
function splitFailure(text: string): Fields {
  const [report = '', ...words] = text.split(AGENT_SAID);
  const [cause, ...lines] = report.split('\n');
  const isLog = (line: string) => line.startsWith(LOG);
  const logs = lines.filter(isLog).map((line) => line.slice(LOG.length));
  const failure = given({
    output: lines.filter((line) => !isLog(line)).join('\n') || undefined,
    logs: logs.length ? logs : undefined,
    agent_said: words.join(AGENT_SAID) || undefined,
  });
  return { text: cause, failure: Object.keys(failure).length ? failure : undefined };
}

/** A failure, a usage limit and the reason for a drop were notes that began with certain words. */
export const notes: Step = {
  record: {
    todos(todo) {
      for (const note of mappingsIn(todo.notes)) {
        const { text } = note;
        if (note.kind || note.quoted || typeof text !== 'string') continue;
        const kind = Object.entries(KINDS).find(([, words]) => text.startsWith(words))?.[0];
        if (text.startsWith(USAGE_LIMIT))
          Object.assign(note, { kind: 'usage_limit', text: text.slice(KINDS.failed.length) });
        else if (kind) Object.assign(note, { kind }, kind === 'dropped' ? {} : splitFailure(text));
      }
    },
  },
};
