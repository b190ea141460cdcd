import { KeyRound } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { TokenInfo } from '../../client/index.js';
import { useNow } from '../live/clock.js';
import { useLiveQuery } from '../live/live-query.js';
import { useSession } from '../session/session.js';
import { Badge } from '../ui/badge.js';
import { Notice, Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Time } from '../ui/time.js';
import { CreateDialog } from './create-dialog.js';
import { RevokeDialog } from './revoke-dialog.js';
import { RotateDialog } from './rotate-dialog.js';
import { SignedInPeople } from './signed-in-people.js';
import { Scope } from './token-facts.js';

type Action = 'create' | { readonly verb: 'Rotate' | 'Revoke'; readonly token: TokenInfo };

export function TokensPage(): ReactNode {
  const { managesTokens } = useSession();
  const [action, setAction] = useState<Action>();
  const close = (): void => setAction(undefined);
  return (
    <>
      <PageHeader
        title="Tokens"
        about="API tokens, for programs that cannot sign in with an identity provider."
      >
        {managesTokens && (
          <button className="primary" onClick={() => setAction('create')}>
            <KeyRound /> New token
          </button>
        )}
      </PageHeader>
      {managesTokens ? (
        <>
          <Tokens onAction={setAction} />
          <SignedInPeople />
        </>
      ) : (
        <Notice tone="neutral">Only an admin with no scope can manage tokens.</Notice>
      )}
      {action === 'create' && <CreateDialog onClose={close} />}
      {typeof action === 'object' && action.verb === 'Rotate' && (
        <RotateDialog token={action.token} onClose={close} />
      )}
      {typeof action === 'object' && action.verb === 'Revoke' && (
        <RevokeDialog token={action.token} onClose={close} />
      )}
    </>
  );
}

function Tokens({ onAction }: { onAction: (action: Action) => void }): ReactNode {
  const tokens = useLiveQuery({
    key: ['tokens'],
    read: (api, options) => api.listTokens(options),
    concerns: () => false,
  });
  if (!tokens.data) return <Pending query={tokens} />;
  if (tokens.data.length === 0) return <p className="card blank">There are no API tokens.</p>;
  return (
    <div className="card">
      <Table name="tokens" columns={['Token', 'Role', 'Scope', 'Expires', '']}>
        {tokens.data.map((token) => (
          <tr key={token.name}>
            <td>
              {token.name}
              <div className="muted small">
                Created by {token.createdBy}, <Time at={token.createdAt} to="minute" />
              </div>
            </td>
            <td>{token.role}</td>
            <td>
              <Scope token={token} />
            </td>
            <td>
              <Expiry token={token} />
            </td>
            <td>
              <div className="actions">
                {(['Rotate', 'Revoke'] as const).map((verb) => (
                  <button
                    key={verb}
                    className="small"
                    aria-label={`${verb} ${token.name}`}
                    onClick={() => onAction({ verb, token })}
                  >
                    {verb}
                  </button>
                ))}
              </div>
            </td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

function Expiry({ token: { expiresAt, previousExpiresAt } }: { token: TokenInfo }): ReactNode {
  const now = useNow();
  return (
    <>
      {expiresAt && Date.parse(expiresAt) <= now ? (
        <Badge state="expired" />
      ) : (
        <span data-label="Expires:">{expiresAt ? <Time at={expiresAt} to="minute" /> : 'Never'}</span>
      )}
      {previousExpiresAt && Date.parse(previousExpiresAt) > now && (
        <div className="muted small">
          The old secret works until <Time at={previousExpiresAt} to="minute" />
        </div>
      )}
    </>
  );
}
