/** Says why CI failed, in the few lines that a repair needs. */
import { redacted } from '../../core/secrets.ts';
import { oneLine } from '../../core/text.ts';
import type { CiJob, Remark } from '../port/model.ts';
import type { Repository } from '../port/repository.ts';

const MOST_JOBS = 5;

/** Credentials go first, since a clipped one is no longer recognised. */
export const remarkLine = ({ path, line, text }: Remark, limit: number) =>
  `  ${path}${line ? `:${line}` : ''}: ${oneLine(redacted(text), limit)}`;

export const webUrl = (url: string | undefined) =>
  url && /^https?:\/\/\S{1,1900}$/.test(url) ? redacted(url) : undefined;

export async function failureDetails(repository: Repository, failed: CiJob[]): Promise<string> {
  const lines: string[] = [];
  for (const job of failed.slice(0, MOST_JOBS)) {
    const { name, url, summary } = job;
    lines.push([name, summary && oneLine(redacted(summary), 200), webUrl(url)].filter(Boolean).join(': '));
    lines.push(...((await repository.failureLines?.(job)) ?? []));
  }
  return lines.join('\n');
}
