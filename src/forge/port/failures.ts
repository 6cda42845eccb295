import { LoopxError } from '../../core/errors.ts';

/** The HTTP status with which a forge answered a request that failed. */
export const statusOf = (error: unknown): number | undefined =>
  error instanceof LoopxError ? (error.facts.status as number | undefined) : undefined;

/** For requests to which "there is none" is an answer. */
export async function unlessNotFound<T>(request: Promise<T>, statuses = [404, 410]): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

/** A header that is refused for its characters would be quoted in the error, so a token is checked first. */
export const isToken = (text: string) => /^[\w.~+/=-]+$/.test(text);
