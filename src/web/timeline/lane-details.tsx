import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { Lane, Replay } from '../../replay/index.js';
import { explain } from '../../replay/report/explain.js';
import { stepsOf } from '../../replay/report/steps.js';
import { explanationFacts } from '../../wording/index.js';
import { deploymentAddress, useParams } from '../ui/address.js';
import { Facts } from '../ui/facts.js';
import { Card } from '../ui/page.js';
import { SCENARIOS, scenarios } from './lane.js';
import { offset, withMargin } from './scale.js';
import type { View } from './use-view.js';

export function LaneDetails({ replay, lane, view }: { replay: Replay; lane: Lane; view: View }): ReactNode {
  const explanation = explain(replay, lane);
  const lastAt = Math.max(...scenarios.flatMap((scenario) => stepsOf(lane[scenario]).map(({ at }) => at)));
  const steps = useRef<HTMLDivElement>(null);
  useEffect(() => void steps.current?.scrollIntoView({ block: 'nearest' }), [lane.number]);
  const isOnThisServer = useParams().project === lane.project;
  const actions = (
    <>
      {isOnThisServer && lane.observed.endedAt === undefined && (
        <Link className="button" href={deploymentAddress(lane.project, lane.deploymentId)}>
          See what became of it
        </Link>
      )}
      <button onClick={() => view.setSpan(withMargin({ from: lane.at, until: lastAt }))}>Zoom to it</button>
      <button onClick={() => view.select(undefined)}>Close</button>
    </>
  );
  return (
    <Card title={`Request #${lane.number}`} actions={actions}>
      <div ref={steps} className="panes">
        {scenarios.map((scenario) => (
          <div key={scenario} className="stack tight">
            <h3>{SCENARIOS[scenario]}</h3>
            <dl className="facts">
              {stepsOf(lane[scenario]).map(({ at, type, text }) => (
                <div key={type}>
                  <dt>{offset(at - replay.from)}</dt>
                  <dd>{text}</dd>
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
      {explanation && (
        <footer className="stack tight">
          <h3>Shiplock's answer in the replay</h3>
          <Facts facts={explanationFacts(explanation)} />
        </footer>
      )}
    </Card>
  );
}
