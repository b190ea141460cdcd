import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { AuditPage } from './audit/audit-page.js';
import { FreezesPage } from './freezes/freezes-page.js';
import { useStore } from './live/store.js';
import { OverviewPage } from './overview/overview-page.js';
import { ProjectPage } from './project/project-page.js';
import { SessionProvider } from './session/session.js';
import { SignIn } from './session/sign-in.js';
import { apiToken } from './session/token.js';
import { TimelinePage } from './timeline/timeline-page.js';
import { CrashBoundary } from './ui/crash-boundary.js';
import { Shell } from './ui/shell.js';

export function App(): ReactNode {
  const token = useStore(apiToken);
  if (token === null) return <SignIn />;
  return (
    <CrashBoundary key={token}>
      <SessionProvider token={token}>
        <Shell>
          <Switch>
            <Route path="/projects/*">
              {({ '*': project }) => <ProjectPage key={project} project={decodeURIComponent(project)} />}
            </Route>
            <Route path="/timeline" component={TimelinePage} />
            <Route path="/audit" component={AuditPage} />
            <Route path="/freezes" component={FreezesPage} />
            <Route component={OverviewPage} />
          </Switch>
        </Shell>
      </SessionProvider>
    </CrashBoundary>
  );
}
