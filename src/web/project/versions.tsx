import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Environment } from '../../client/index.js';
import { duration, statusPhrase, whyWaiting } from '../../wording/index.js';
import { useNow } from '../live/clock.js';
import { useSession } from '../session/session.js';
import { deploymentAddress, projectAddress } from '../ui/address.js';
import { Card } from '../ui/page.js';
import { FreezeBadge, LiveVersion } from '../ui/standing.js';
import { Ago } from '../ui/time.js';
import { subject, versionOf } from '../ui/words.js';
import { useBeginAction } from './actions.js';
import { DeploymentLink } from './holder.js';
import type { Promotion } from './promotions.js';
import { useVersions } from './versions-query.js';

/** With only one environment, its own card says the same. The cards also show any error. */
export function Versions({ project }: { project: string }): ReactNode {
  const { data } = useVersions(project);
  if (!data || data.environments.length < 2) return null;
  const { environments, hasOthers, promotions } = data;
  return (
    <Card
      title="What is where"
      aside={hasOthers && <span className="muted small">The others are below.</span>}
    >
      <ul className="versions" aria-label="Live versions">
        {environments.map((environment) => (
          <Version key={environment.environment} environment={environment} />
        ))}
      </ul>
      {promotions.length > 0 && (
        <div className="promotions stack tight">
          <h3>Waiting to be promoted</h3>
          <ul className="stack tight" aria-label="Waiting to be promoted">
            {promotions.map((promotion) => (
              <PromotionRow
                key={`${promotion.source.id} ${promotion.target.environment}`}
                promotion={promotion}
              />
            ))}
          </ul>
        </div>
      )}
    </Card>
  );
}

function Version({ environment }: { environment: Environment }): ReactNode {
  const { project, environment: name, live, current } = environment;
  return (
    <li>
      <div className="line">
        <Link href={projectAddress(project, { environment: name })}>
          <bdi>{name}</bdi>
        </Link>
        <FreezeBadge environment={environment} />
      </div>
      <LiveVersion environment={environment} />
      <p className="muted small">
        {live?.endedAt && <Ago at={live.endedAt} />}
        {live && current && ', '}
        {current && `${subject(current)} under way`}
      </p>
    </li>
  );
}

function PromotionRow({ promotion }: { promotion: Promotion }): ReactNode {
  const { source, target, attempt } = promotion;
  const { mayDeploy } = useSession();
  const begin = useBeginAction();
  const isUnderWay = attempt && !attempt.endedAt;
  return (
    <li className="line">
      <DeploymentLink deployment={source} />
      <span className="line">
        <bdi>{source.environment}</bdi> <ArrowRight aria-label="to" role="img" />{' '}
        <bdi>{target.environment}</bdi>
      </span>
      <span className="muted grow">
        <PromotionStatus promotion={promotion} />
      </span>
      {mayDeploy && !isUnderWay && (
        <button
          className="small"
          aria-label={`Promote ${versionOf(source)} to ${target.environment}`}
          onClick={() => begin({ type: 'promote', source, target })}
        >
          Promote
        </button>
      )}
    </li>
  );
}

function PromotionStatus({
  promotion: { source, attempt, missingIn, soakedAt },
}: {
  promotion: Promotion;
}): ReactNode {
  const soakMs = soakedAt - useNow();
  if (attempt) {
    const wait = whyWaiting(attempt);
    return (
      <Link href={deploymentAddress(attempt.project, attempt.id)}>
        {attempt.endedAt ? 'The last attempt' : 'Its deploy'} {wait ? `is ${wait}` : statusPhrase(attempt)}.
      </Link>
    );
  }
  if (missingIn.length > 0) return `It must first succeed in ${missingIn.join(' and ')}.`;
  if (soakMs > 0) return `A policy lets it go on in ${duration(Math.ceil(soakMs / 60_000) * 60_000)}.`;
  return (
    <>
      It went live in <bdi>{source.environment}</bdi> <Ago at={source.endedAt!} />.
    </>
  );
}
