import { useMutation } from '@tanstack/react-query';
import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { isSessionToken } from '../../contract/session-token.js';
import { ActionDialog } from '../ui/action-dialog.js';
import { Notice } from '../ui/notice.js';
import { useSession } from './session.js';
import { apiToken, linkTokenName, signOut } from './token.js';

/** A session ends on the server first, so that no one is told that they are signed out while it still works. */
export function SignOutButton(): ReactNode {
  const { api } = useSession();
  const { mutate, isPending, error, reset } = useMutation({
    mutationFn: async () => {
      const linkToken = linkTokenName();
      if (linkToken) await api.revokeToken(linkToken);
      else if (isSessionToken(apiToken.get() ?? ''))
        await api.request('POST', '/auth/sign-out', { repeatable: true });
      signOut();
    },
  });
  const forget = (): Promise<'done'> => {
    signOut('This browser has forgotten your session. On the server, it lasts until it expires.');
    return Promise.resolve('done');
  };
  return (
    <>
      <button
        className="quiet icon"
        aria-label="Sign out"
        title="Sign out"
        disabled={isPending}
        onClick={() => mutate()}
      >
        <LogOut />
      </button>
      {error && (
        <ActionDialog
          title="You are still signed in"
          verb="Forget it in this browser"
          act={forget}
          onClose={reset}
        >
          <Notice tone="danger">{error.message}</Notice>
          <p>Go back and try again, or make this browser forget the session before you leave it.</p>
        </ActionDialog>
      )}
    </>
  );
}
