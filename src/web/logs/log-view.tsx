import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { type Span, spansOf } from './colours.js';
import type { LogRows } from './log-rows.js';

const ROW_PIXELS = 18;
const VISIBLE_ROWS = 24;
/** Browsers cannot make an element much taller, so a longer log scrolls faster. */
const MOST_PIXELS = 8_000_000;
/** How far back to look for a colour that is still in force. */
const COLOUR_ROWS = 100;

interface Props {
  readonly log: LogRows;
  readonly count: number;
  readonly search: string;
  /** The row of the match to bring into view. */
  readonly matchRow: number | undefined;
  readonly isFollowing: boolean;
  readonly onFollow: (isFollowing: boolean) => void;
}

/** Draws only the rows in view, so a log of any length opens at once. */
export function LogView({ log, count, search, matchRow, isFollowing, onFollow }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const viewHeight = Math.min(count, VISIBLE_ROWS) * ROW_PIXELS;
  const fullRange = count * ROW_PIXELS - viewHeight;
  const range = Math.min(fullRange, MOST_PIXELS);
  const top = isFollowing ? range : Math.min(scrollTop, range);
  const position = range && (top * fullRange) / range;
  const first = Math.floor(position / ROW_PIXELS);

  useLayoutEffect(() => {
    if (isFollowing) scroller.current!.scrollTop = range;
  }, [isFollowing, range]);
  useLayoutEffect(() => {
    if (isFollowing) scroller.current!.scrollLeft = 0;
  }, [isFollowing]);
  // Not when the log grows, which would take the reader back to the match.
  const scale = useRef(1);
  useLayoutEffect(() => void (scale.current = range && range / fullRange));
  useLayoutEffect(() => {
    if (matchRow === undefined) return;
    const element = scroller.current!;
    element.scrollTop = (matchRow - VISIBLE_ROWS / 2) * ROW_PIXELS * scale.current;
    const frame = requestAnimationFrame(() =>
      element.querySelector('.current mark')?.scrollIntoView({ block: 'nearest', inline: 'center' }),
    );
    return () => cancelAnimationFrame(frame);
  }, [matchRow, search]);

  const from = Math.max(first - COLOUR_ROWS, 0);
  const rows = spansOf(log.rows.slice(from, Math.min(first + VISIBLE_ROWS + 1, count))).slice(first - from);
  return (
    <div
      ref={scroller}
      className="log-view"
      role="group"
      aria-label="Lines of the log"
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop: scrolled } }) => {
        // The log may have grown since it was scrolled to its end, so only a move upwards stops the following.
        const isAtEnd = scrolled >= range - 2;
        if (isAtEnd && matchRow === undefined) onFollow(true);
        if (!isAtEnd && scrolled < scrollTop) onFollow(false);
        setScrollTop(scrolled);
      }}
    >
      <div style={{ height: viewHeight }}>
        <div style={{ height: viewHeight + range, paddingTop: top }}>
          <div style={{ marginTop: -(position % ROW_PIXELS), lineHeight: `${ROW_PIXELS}px` }}>
            {rows.map((spans, index) => (
              <div
                key={first + index}
                className={first + index === matchRow ? 'log-row current' : 'log-row'}
                data-number={String(first + index + 1).padStart(String(count).length)}
              >
                <Row spans={spans} search={search} />
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

/** A match can run across several colours. */
function Row({ spans, search }: { spans: Span[]; search: string }): ReactNode {
  const line = spans
    .map(({ text }) => text)
    .join('')
    .toLowerCase();
  const wanted = search.toLowerCase();
  const edges: number[] = [];
  for (let at = wanted ? line.indexOf(wanted) : -1; at >= 0; at = line.indexOf(wanted, at + wanted.length))
    edges.push(at, at + wanted.length);

  const parts: ReactNode[] = [];
  let start = 0;
  for (const { text, style } of spans) {
    const cuts = [0, ...edges.map((edge) => Math.max(edge - start, 0)), text.length];
    for (const [index, cut] of cuts.entries()) {
      const part = text.slice(cut, cuts[index + 1] ?? 0);
      const key = parts.length;
      if (part)
        parts.push(
          index % 2 === 1 ? (
            <mark key={key}>{part}</mark>
          ) : (
            <span key={key} style={style}>
              {part}
            </span>
          ),
        );
    }
    start += text.length;
  }
  return parts;
}
