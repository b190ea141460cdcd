import { Radio, WifiOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import { ApprovalCount } from '../approvals/approval-count.js';
import { useNow } from '../live/clock.js';
import { freshness } from '../live/freshness.js';
import { useStore } from '../live/store.js';
import logo from '../logo.svg';
import { useSession } from '../session/session.js';
import { SignOutButton } from '../session/sign-out-button.js';
import { Notice } from './notice.js';
import { ThemeButton } from './theme.js';
import { Time } from './time.js';

const SECTIONS = {
  '/': 'Overview',
  '/approvals': 'Approvals',
  '/insights': 'Insights',
  '/timeline': 'Timeline',
  '/audit': 'Audit',
  '/freezes': 'Freezes',
  '/policies': 'Policies',
  '/locks': 'Locks',
};
const FRESHNESS_WORDS = { connecting: 'Connecting', live: 'Connected', stale: 'Stale' };

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { principal, managesTokens } = useSession();
  const sections = { ...SECTIONS, ...(managesTokens && { '/tokens': 'Tokens' }) };
  const [path] = useLocation();
  const state = useStore(freshness);
  useEffect(() => void scrollTo(0, 0), [path]);
  return (
    <>
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <header className="top">
        <Link className="brand" href="/">
          <img src={logo} alt="" width={24} height={24} /> Shiplock
        </Link>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([href, label]) => (
            <Link key={href} href={href} aria-current={href === path ? 'page' : undefined}>
              {label}
              {href === '/approvals' && <ApprovalCount />}
            </Link>
          ))}
          <a href="/docs">API</a>
        </nav>
        <div className="actions">
          <span className={`freshness ${state}`}>
            {state === 'stale' ? <WifiOff /> : <Radio />} {FRESHNESS_WORDS[state]}
          </span>
          <span className="principal clip" title={principal.name}>
            {principal.name}{' '}
            {principal.name !== principal.role && <span className="muted">{principal.role}</span>}
          </span>
          <ThemeButton />
          <SignOutButton />
        </div>
      </header>
      <main id="main" className="page stack">
        {state === 'stale' && <StaleNotice />}
        {children}
      </main>
    </>
  );
}

function StaleNotice(): ReactNode {
  return (
    <div className="sticky">
      <Notice tone="warning" icon={WifiOff}>
        <strong>This page is stale.</strong> It lost touch with Shiplock at{' '}
        <Time at={new Date(useNow()).toISOString()} />, and is reconnecting.
      </Notice>
    </div>
  );
}
