import { type ReactNode, useState } from 'react';
import { count } from '../../wording/index.js';
import { useLiveQuery } from '../live/live-query.js';
import { useSession } from '../session/session.js';
import { ActionDialog, type ActionResult } from '../ui/action-dialog.js';
import { Card } from '../ui/page.js';
import { Table } from '../ui/table.js';
import { Time } from '../ui/time.js';

export function SignedInPeople(): ReactNode {
  const { api } = useSession();
  const [chosen, setChosen] = useState<string>();
  const { data: people } = useLiveQuery({
    key: ['sessions'],
    read: (server, options) => server.listSessions(options),
    concerns: () => false,
  });
  const signOut = async (name: string): Promise<ActionResult> => {
    await api.endSessions(name);
    return 'done';
  };
  return (
    <>
      {people?.[0] && (
        <Card title="People who are signed in">
          <Table name="people" columns={['Person', 'Sessions', 'Until', '']}>
            {people.map(({ name, browsers, terminals, expiresAt }) => (
              <tr key={name}>
                <td>{name}</td>
                <td>
                  {count(browsers, 'browser')}, {count(terminals, 'terminal')}
                </td>
                <td>
                  <span data-label="Until">
                    <Time at={expiresAt} to="minute" />
                  </span>
                </td>
                <td>
                  <div className="actions">
                    <button className="small" aria-label={`Sign out ${name}`} onClick={() => setChosen(name)}>
                      Sign out
                    </button>
                  </div>
                </td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      {chosen && (
        <ActionDialog
          title={`Sign out ${chosen}`}
          verb="End all their sessions"
          risky
          act={() => signOut(chosen)}
          onClose={() => setChosen(undefined)}
        >
          <p>
            Their browsers and terminals are signed out at once, and a deploy that one of them runs loses its
            claim.
          </p>
          <p>
            Their API tokens keep working, and they can sign in again if the identity provider still lets
            them.
          </p>
        </ActionDialog>
      )}
    </>
  );
}
