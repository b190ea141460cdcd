import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { usePathname } from 'wouter/use-browser-location';
import { ApprovalsPage } from './approvals/approvals-page.js';
import { AuditPage } from './audit/audit-page.js';
import { FreezesPage } from './freezes/freezes-page.js';
import { InsightsPage } from './insights/insights-page.js';
import { SamplesPage } from './insights/samples-page.js';
import { useStore } from './live/store.js';
import { LocksPage } from './locks/locks-page.js';
import { OverviewPage } from './overview/overview-page.js';
import { PoliciesPage } from './policies/policies-page.js';
import { ProjectPage } from './project/project-page.js';
import { LoginPage } from './session/login-page.js';
import { SessionProvider } from './session/session.js';
import { SignIn } from './session/sign-in.js';
import { apiToken } from './session/token.js';
import { TimelinePage } from './timeline/timeline-page.js';
import { TokensPage } from './tokens/tokens-page.js';
import { projectIn } from './ui/address.js';
import { CrashBoundary } from './ui/crash-boundary.js';
import { Shell } from './ui/shell.js';

/** The router's own parameter is partly decoded, and decoding it again would misread a `%`. */
function ProjectRoute(): ReactNode {
  const project = projectIn(usePathname());
  return project ? <ProjectPage key={project} project={project} /> : <Redirect replace to="/" />;
}

export function App(): ReactNode {
  const token = useStore(apiToken);
  if (token === null) return <SignIn />;
  return (
    <CrashBoundary key={token}>
      <SessionProvider token={token}>
        <Shell>
          <Switch>
            <Route path="/projects/*" component={ProjectRoute} />
            <Route path="/insights" component={InsightsPage} />
            <Route path="/insights/samples" component={SamplesPage} />
            <Route path="/timeline" component={TimelinePage} />
            <Route path="/audit" component={AuditPage} />
            <Route path="/freezes" component={FreezesPage} />
            <Route path="/approvals" component={ApprovalsPage} />
            <Route path="/policies" component={PoliciesPage} />
            <Route path="/locks" component={LocksPage} />
            <Route path="/tokens" component={TokensPage} />
            <Route path="/login" component={LoginPage} />
            <Route component={OverviewPage} />
          </Switch>
        </Shell>
      </SessionProvider>
    </CrashBoundary>
  );
}
