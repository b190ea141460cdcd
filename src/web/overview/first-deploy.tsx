import type { ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { LIMITS } from '../../client/index.js';
import { useSession } from '../session/session.js';
import { projectAddress } from '../ui/address.js';
import { CliCommand } from '../ui/cli-command.js';
import { Field, onSubmit, REQUIRED } from '../ui/form.js';

/** The overview when it has nothing to list. */
export function FirstDeploy(): ReactNode {
  const { principal, mayDeploy } = useSession();
  const { name, projects, environments } = principal;
  const limits = [
    projects && `the projects ${projects.join(', ')}`,
    environments && `the environments ${environments.join(', ')}`,
  ].filter(Boolean);
  return (
    <section className="card welcome stack">
      {limits.length > 0 ? (
        <>
          <h2>Nothing matches this token’s scope</h2>
          <p className="muted">
            The token <code>{name}</code> sees only {limits.join(' and ')}. Deploys elsewhere are hidden from
            it.
          </p>
        </>
      ) : (
        <>
          <h2>Nothing has been deployed yet</h2>
          <p className="muted">
            Put <code>shiplock run</code> in front of any deploy command. The project appears here as it
            starts. On another machine, set <code>SHIPLOCK_TOKEN</code> too.
          </p>
          <CliCommand words="run shop --version v1 -- sleep 20" />
        </>
      )}
      {mayDeploy && <OpenProject />}
      <p className="muted">
        You can also see <a href="/timeline?example=triple-publish">three publishes in 84 ms</a>, the incident
        that Shiplock exists to prevent.
      </p>
    </section>
  );
}

function OpenProject(): ReactNode {
  return (
    <form
      className="stack tight"
      onSubmit={onSubmit(({ project = '' }) => navigate(projectAddress(project)))}
    >
      <p className="muted">
        To publish with a button, open a project. A worker must be running to do the deploy, and the project’s
        page shows how to start one.
      </p>
      <div className="filters">
        <Field label="Project">
          <input
            name="project"
            {...REQUIRED}
            placeholder="shop"
            maxLength={LIMITS.nameLength}
            autoCapitalize="off"
          />
        </Field>
        <button>Open</button>
      </div>
    </form>
  );
}
