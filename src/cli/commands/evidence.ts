import { addEvidence, listEvidence, runEvidence } from '../../app/evidence/evidence.ts';
import type { Evidence } from '../../core/model.ts';
import { evidenceText, PROOF_TEXT } from '../../core/proof/label.ts';
import { oneLine } from '../../core/text.ts';
import { toMinute } from '../../core/time.ts';
import { table } from '../../render/layout.ts';
import { command, value } from '../command.ts';

const recordedEvidenceText = ({ evidence }: { evidence: Evidence }) =>
  `Recorded ${evidence.id} (${evidenceText(evidence)}): ${oneLine(evidence.summary)}`;
const url = value('URL', 'a link to the details');

export default [
  command({
    name: 'evidence add',
    summary: 'Record a proposal or an observation, on your word',
    example: 'loopx evidence add "The crash needs an empty input" --todo a',
    access: 'write',
    args: [{ field: 'text', help: 'what was seen', text: true }],
    flags: {
      todo: value('ID', 'the Todo that it bears on', { required: true }),
      tier: value('TIER', 'observation (unless set) or proposal'),
      url,
    },
    run: addEvidence,
    text: recordedEvidenceText,
  }),
  command({
    name: 'evidence run',
    summary: 'Run a check and record its result for this code. Exits 3 when it fails',
    example: 'loopx evidence run test --todo b',
    access: 'write',
    args: [{ field: 'check', help: 'a check of .loopx/config.yaml' }],
    flags: { todo: value('ID', 'the Todo that it bears on'), url },
    run: runEvidence,
    text: recordedEvidenceText,
  }),
  command({
    name: 'evidence list',
    summary: 'List evidence, and whether it saw the code in this work tree',
    example: 'loopx evidence list --todo b',
    access: 'read',
    flags: { todo: value('ID', 'only for this Todo') },
    run: (session, input: { todo?: string }) => listEvidence(session, input),
    text: ({ evidence }) =>
      table(
        evidence.map(({ at, todo, proof, fresh, summary, ...record }) => [
          toMinute(at),
          todo ?? '-',
          proof ? PROOF_TEXT[proof] : evidenceText(record),
          fresh === undefined ? '-' : fresh ? 'fresh' : 'stale',
          oneLine(summary, 120),
        ]),
      ) || 'There is no evidence.',
  }),
];
