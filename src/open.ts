import { type Services, Session, type SessionOptions } from './app/session/session.ts';

/** Each is loaded on first use, so that a read loads neither. */
const SERVICES: Services = {
  followUp: async (session, tx) => (await import('./app/notice/follow-up.ts')).followUp(session, tx),
  forge: async (session) => (await import('./forge/forge.ts')).forgeFor(session),
};

/** Opens a session that is joined to its forge and to the notifiers. Every front end starts here. */
export const openSession = (options: SessionOptions) => Session.open(options, SERVICES);
