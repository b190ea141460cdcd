import type { ReactNode } from 'react';
import type { Explanation } from '../../client/index.js';
import { describeExplanation } from '../../wording/index.js';

export function ExplanationFacts({ explanation }: { explanation: Explanation }): ReactNode {
  return (
    <dl className="facts">
      {describeExplanation(explanation).map((line) => {
        const colon = line.indexOf(':');
        return (
          <div key={line}>
            <dt>{line.slice(0, colon)}</dt>
            <dd>{line.slice(colon + 1)}</dd>
          </div>
        );
      })}
    </dl>
  );
}
