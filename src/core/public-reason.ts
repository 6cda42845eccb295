import type { ErrorCode } from './error-codes.ts';

/** These are about a connection or a token. Any other message may quote the state. */
const ABOUT_ACCESS = /_(unreachable|rate_limited|token_invalid|token_missing|forbidden)$/;

/** What a public log may say of an error that has to do with a private state. */
export const publicReason = ({ code, message }: { code: ErrorCode; message: string }) =>
  ABOUT_ACCESS.test(code) ? message : `${code} (its message could quote the private state)`;
