import type { ReactNode } from 'react';
import type { Lane } from '../../replay/index.js';
import { count, duration } from '../../wording/index.js';
import { TIME_FORMATS } from '../ui/words.js';
import { arrivalsOf } from './scale.js';
import type { View } from './use-view.js';

const MOST_LISTED = 3;

export function BurstList({ view: { bursts, showFrom, setSpan } }: { view: View }): ReactNode {
  const largest = bursts.filter((burst) => burst.length > 1).slice(0, MOST_LISTED);
  if (largest.length === 0) return null;
  return (
    <nav className="bursts" aria-label="Largest bursts">
      <span className="muted">Zoom to a burst:</span>
      {largest.map((burst) => {
        const [first] = burst as [Lane];
        const last = burst.at(-1) ?? first;
        const show = (): void => {
          setSpan(arrivalsOf(burst));
          showFrom(first);
        };
        return (
          <button key={first.number} onClick={show}>
            {count(burst.length, 'request')} in {duration(last.at - first.at)}, {first.environment},{' '}
            {TIME_FORMATS.exact.format(first.at)}
          </button>
        );
      })}
    </nav>
  );
}
