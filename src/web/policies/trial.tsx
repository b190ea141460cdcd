import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { NamedPolicy, PolicyTrial, TrialCase, TrialEffect } from '../../client/index.js';
import { count, describeEffects, duration, who } from '../../wording/index.js';
import { daysFromNow } from '../live/clock.js';
import { useSession } from '../session/session.js';
import { deploymentAddress } from '../ui/address.js';
import { Notice } from '../ui/notice.js';
import { Time } from '../ui/time.js';
import { subject } from '../ui/words.js';

/** A longer list starts closed, so that the other effects stay in view. */
const MOST_OPEN = 5;

export function useTrial(policy: NamedPolicy | undefined, days: number): UseQueryResult<PolicyTrial> {
  const { api } = useSession();
  return useQuery({
    queryKey: ['trial', policy, days],
    queryFn: ({ signal }) => {
      const since = daysFromNow(-days);
      return api.tryPolicies({ policies: [policy!], since }, { signal });
    },
    enabled: policy !== undefined,
    // A trial takes the server seconds, so it is not made again after every action, as other reads are.
    staleTime: 'static',
  });
}

export function Trial({ trial }: { trial: PolicyTrial }): ReactNode {
  const { since, until, isPartial, requests, covered, affected, assumptions } = trial;
  return (
    <>
      <p>
        Of {count(requests, 'request')}, the policy covers {covered.toLocaleString('en')} and would have
        affected <strong>{affected.toLocaleString('en')}</strong>.
      </p>
      {isPartial && (
        <Notice tone="warning">
          The period has too much for one trial. This covers only <Time at={since} to="minute" /> to{' '}
          <Time at={until} to="minute" />.
        </Notice>
      )}
      {covered === 0 && (
        <Notice tone="warning">
          The policy covers no request of this period. Check its patterns: a misspelt one protects nothing.
        </Notice>
      )}
      {describeEffects(trial).map(([effect, text]) => (
        <Effect key={effect} trial={trial} effect={effect} text={text} />
      ))}
      {assumptions.length > 0 && (
        <details className="muted small">
          <summary>What the trial had to assume</summary>
          <ul className="rules">
            {assumptions.map((assumption) => (
              <li key={assumption}>{assumption}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

function Effect({
  trial,
  effect,
  text,
}: {
  trial: PolicyTrial;
  effect: TrialEffect;
  text: string;
}): ReactNode {
  const total = trial.totals[effect];
  const cases = trial.cases.filter((each) => each.effect === effect);
  return (
    <details className="effect" open={total <= MOST_OPEN}>
      <summary>
        <strong>{count(total, 'request')}</strong> {text}
      </summary>
      <ul>
        {cases.map((each, index) => (
          <Case key={index} {...each} />
        ))}
        {total > cases.length && <li className="muted">And {total - cases.length} more.</li>}
      </ul>
    </details>
  );
}

function Case({ deployment, detail, delayMs }: TrialCase): ReactNode {
  const { project, environment, id, requestedAt } = deployment;
  return (
    <li>
      {/* In a new tab, since leaving the page would lose the unsaved policy. */}
      <a className="version" href={deploymentAddress(project, id)} target="_blank" rel="noreferrer">
        {subject(deployment)}
      </a>{' '}
      {project} <bdi>{environment}</bdi>{' '}
      <span className="muted">
        by {who(deployment)}, <Time at={requestedAt} to="minute" />
      </span>
      <p className="small">
        {delayMs !== undefined && <strong>{duration(delayMs)}. </strong>}
        {detail}
      </p>
    </li>
  );
}
