import type { ReactNode } from 'react';
import { Copyable } from '../ui/copy.js';
import { shellCommand } from '../ui/shell-command.js';

export function FirstDeploy(): ReactNode {
  return (
    <section className="card welcome stack">
      <h2>Nothing has been deployed yet</h2>
      <p className="muted">
        Put <code>shiplock run</code> in front of any deploy command. The project appears here as it starts.
      </p>
      <Copyable text={shellCommand('run shop --version v1 -- sleep 20')} />
      <p className="muted">
        On another machine, set <code>SHIPLOCK_TOKEN</code> too. Or see{' '}
        <a href="/timeline?example=triple-publish">three publishes in 84 ms</a>, the incident that Shiplock
        exists to prevent.
      </p>
    </section>
  );
}
