import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { setParams, useParams } from './address.js';

/** On a phone the rows become blocks, laid out by the class `name`. */
export function Table({
  name,
  columns,
  children,
}: {
  name: string;
  columns: string[];
  children: ReactNode;
}): ReactNode {
  return (
    <table className={`rows ${name}`}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} scope="col">
              {column || <span className="unseen">Actions</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

/** Pages by the cursor in the query parameter `name`. Cursors only lead forwards, so it remembers the way back. */
export function Pager({ next, name = 'cursor' }: { next: string | null; name?: string }): ReactNode {
  const cursor = useParams()[name];
  const [cameFrom, setCameFrom] = useState(new Map<string, string | undefined>());
  const footer = useRef<HTMLElement>(null);
  if (!cursor && !next) return null;
  const turnTo = (page: string | undefined): void => {
    setParams({ [name]: page });
    footer.current?.parentElement?.scrollIntoView();
  };
  const forward = (to: string): void => {
    setCameFrom(new Map(cameFrom).set(to, cursor));
    turnTo(to);
  };
  return (
    <footer ref={footer} className="actions">
      <button disabled={!cursor} onClick={() => turnTo(cameFrom.get(cursor ?? ''))}>
        <ChevronLeft /> {cursor && !cameFrom.has(cursor) ? 'First' : 'Previous'}
      </button>
      <button disabled={!next} onClick={() => next && forward(next)}>
        Next <ChevronRight />
      </button>
    </footer>
  );
}
