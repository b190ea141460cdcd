import type { ReactNode } from 'react';
import type { TokenInfo } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult, removing } from '../ui/action-dialog.js';
import { Facts } from '../ui/facts.js';
import { Notice } from '../ui/notice.js';
import { Scope } from './token-facts.js';

export function RevokeDialog({ token, onClose }: { token: TokenInfo; onClose: () => void }): ReactNode {
  const { api, principal } = useSession();
  const { name, role, createdBy } = token;
  const revoke = (): Promise<ActionResult> =>
    removing(api.revokeToken(name), 'This token has already been revoked.');
  return (
    <ActionDialog title={`Revoke ${name}`} verb="Revoke the token" risky act={revoke} onClose={onClose}>
      <Facts facts={{ Role: role, Scope: <Scope token={token} />, 'Created by': createdBy }} />
      <p>
        It stops working at once, and a deploy that is running under it loses its claim. To replace its secret
        with no gap, rotate it instead.
      </p>
      {name === principal.name && (
        <Notice tone="warning">This browser uses it, so you will be signed out.</Notice>
      )}
    </ActionDialog>
  );
}
