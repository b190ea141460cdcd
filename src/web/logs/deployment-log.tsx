import { useQuery } from '@tanstack/react-query';
import { ArrowDownToLine, ChevronDown, ChevronUp, Download, SearchIcon } from 'lucide-react';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import type { Deployment } from '../../client/index.js';
import { failedWhileRunning, NO_LOG } from '../../wording/logs.js';
import { useSession } from '../session/session.js';
import { Notice } from '../ui/notice.js';
import { saveFile } from '../ui/save-file.js';
import type { LogRows } from './log-rows.js';
import { LogView } from './log-view.js';
import './log.css';
import { useLog } from './use-log.js';

/** A deployment's output. Where there is none, a failure gets what is known in its place. */
export function DeploymentLog({ deployment }: { deployment: Deployment }): ReactNode {
  const { mayDeploy } = useSession();
  if (!deployment.startedAt) return null;
  const Log = mayDeploy ? ReadableLog : HiddenLog;
  return <Log key={deployment.id} deployment={deployment} />;
}

function HiddenLog({ deployment }: { deployment: Deployment }): ReactNode {
  const { api } = useSession();
  const { project, id, endedAt } = deployment;
  const { data } = useQuery({
    queryKey: ['log size', project, id, endedAt],
    queryFn: ({ signal }) => api.getLogSize({ project, id }, { signal }),
  });
  if (!data) return null;
  if (data.size === null) return <NoLog deployment={deployment} />;
  return <Note deployment={deployment}>It has a log, which needs the role deployer to read.</Note>;
}

function ReadableLog({ deployment }: { deployment: Deployment }): ReactNode {
  const { log, exists, isPreview = false, error } = useLog(deployment);
  return (
    <>
      {error && <Notice tone="warning">The log cannot be read. {error.message}</Notice>}
      {exists === false && <NoLog deployment={deployment} />}
      {exists && log?.count === 0 && (
        <Note deployment={deployment}>
          {deployment.endedAt ? 'It printed nothing.' : 'It has printed nothing yet.'}
        </Note>
      )}
      {log && log.count > 0 && (
        <Log
          key={String(isPreview)}
          log={log}
          characters={log.characters}
          isPreview={isPreview}
          deployment={deployment}
        />
      )}
    </>
  );
}

function NoLog({ deployment }: { deployment: Deployment }): ReactNode {
  return failedWhileRunning(deployment) && <Note deployment={deployment}>{NO_LOG}</Note>;
}

function Note({ deployment, children }: { deployment: Deployment; children: ReactNode }): ReactNode {
  return (
    <footer className="stack tight">
      {failedWhileRunning(deployment) && deployment.progress && (
        <p>
          Last progress: <code>{deployment.progress}</code>
        </p>
      )}
      <p className="muted">{children}</p>
    </footer>
  );
}

interface LogProps {
  readonly log: LogRows;
  /** The log grows in place, and this says that it has. */
  readonly characters: number;
  readonly isPreview: boolean;
  readonly deployment: Deployment;
}

function Log({ log, characters, isPreview, deployment }: LogProps): ReactNode {
  const [typed, setTyped] = useState('');
  const [steps, setSteps] = useState(0);
  const [isFollowing, setFollowing] = useState(true);
  const search = useDeferredValue(typed);
  const matches = useMemo(() => (search && characters ? log.find(search) : []), [log, characters, search]);
  const current = Math.min(steps, matches.length - 1);
  const step = (by: number): void => {
    if (matches.length === 0) return;
    setFollowing(false);
    setSteps((current + by + matches.length) % matches.length);
  };
  const find = (text: string): void => {
    setTyped(text);
    setSteps(0);
    if (text) setFollowing(false);
  };
  const follow = (): void => {
    find('');
    setFollowing(true);
  };
  return (
    <section className="deployment-log" aria-label="Log" aria-busy={isPreview}>
      <header>
        <h3>Log</h3>
        <div className="search" role="search">
          <SearchIcon />
          <input
            type="search"
            aria-label="Search the log"
            placeholder={isPreview ? 'Loading earlier lines…' : 'Search the log'}
            disabled={isPreview}
            spellCheck={false}
            autoCapitalize="off"
            value={typed}
            onChange={(event) => find(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && step(event.shiftKey ? -1 : 1)}
          />
        </div>
        {search && (
          <>
            <span className="muted small" role="status">
              {matches.length > 0 ? `${current + 1} of ${matches.length.toLocaleString('en')}` : 'No match'}
            </span>
            <button className="quiet icon" aria-label="Previous match" onClick={() => step(-1)}>
              <ChevronUp />
            </button>
            <button className="quiet icon" aria-label="Next match" onClick={() => step(1)}>
              <ChevronDown />
            </button>
          </>
        )}
        <div className="actions">
          {!isFollowing && (
            <button onClick={follow}>
              <ArrowDownToLine /> {deployment.endedAt ? 'Go to the end' : 'Follow the end'}
            </button>
          )}
          <button disabled={isPreview} onClick={() => saveFile(`${deployment.id}.log`, log.plainText())}>
            <Download /> Download
          </button>
        </div>
      </header>
      <LogView
        log={log}
        count={log.count}
        search={search}
        matchRow={isFollowing ? undefined : matches[current]}
        isFollowing={isFollowing}
        onFollow={setFollowing}
      />
    </section>
  );
}
