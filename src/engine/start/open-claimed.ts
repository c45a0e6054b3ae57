import { type OpenSession, openSession, removeSession, type Session } from '../../store/local/sessions.ts';

/** Opens a session and commits its claim. If that fails, there is no session. */
export async function openClaimed(
  root: string,
  details: Omit<Session, 'id'>,
  commitClaim: (id: string) => Promise<unknown>,
): Promise<OpenSession> {
  const open = openSession(root, details);
  try {
    await commitClaim(open.session.id);
    return open;
  } catch (error) {
    removeSession(root, open.session.id);
    open.lock.release();
    throw error;
  }
}
