import { SearchIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { EnvironmentsQuery } from '../../client/index.js';
import { setParams, useParams } from './address.js';

const TYPING_PAUSE_MS = 200;

/** What the address says of the environments to list. A search also finds those that were destroyed. */
export function useEnvironmentFilters(): Pick<EnvironmentsQuery, 'search' | 'destroyed'> {
  const { q, destroyed } = useParams();
  const search = q?.trim() || undefined;
  return { search, destroyed: search || destroyed ? undefined : false };
}

/** `pager` is the query parameter of the list's cursor. */
export function DestroyedSwitch({ pager }: { pager: string }): ReactNode {
  const { q, destroyed } = useParams();
  if (q?.trim()) return null;
  return (
    <button
      className="quiet small"
      onClick={() => setParams({ destroyed: destroyed ? undefined : 'yes', [pager]: undefined })}
    >
      {destroyed ? 'Hide destroyed' : 'Show destroyed'}
    </button>
  );
}

interface Props {
  readonly label: string;
  readonly placeholder: string;
  /** The query parameters of the lists that start again at their first page. */
  readonly resets: string[];
}

export function Search({ label, placeholder, resets }: Props): ReactNode {
  const { q = '' } = useParams();
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = q;
  }, [q]);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as Element).closest('input, dialog')) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', focusOnSlash);
    return () => {
      removeEventListener('keydown', focusOnSlash);
      clearTimeout(typing.current);
    };
  }, []);

  const search = (text: string): void => {
    const firstPages = Object.fromEntries(resets.map((name) => [name, undefined]));
    clearTimeout(typing.current);
    typing.current = setTimeout(
      () => setParams({ q: text, ...firstPages }, { replace: true }),
      TYPING_PAUSE_MS,
    );
  };
  return (
    <div className="search" role="search">
      <SearchIcon />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={placeholder}
        maxLength={200}
        spellCheck={false}
        autoCapitalize="off"
        onChange={(event) => search(event.target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}
