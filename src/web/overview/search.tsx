import { SearchIcon } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { setParams, useParams } from '../ui/address.js';

const TYPING_PAUSE_MS = 200;

export function Search(): ReactNode {
  const { q = '' } = useParams();
  const input = useRef<HTMLInputElement>(null);
  const typing = useRef<ReturnType<typeof setTimeout>>(undefined);

  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = q;
  }, [q]);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== '/' || event.target === input.current) return;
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
    clearTimeout(typing.current);
    typing.current = setTimeout(
      () => setParams({ q: text, cursor: undefined }, { replace: true }),
      TYPING_PAUSE_MS,
    );
  };
  return (
    <div className="search" role="search">
      <SearchIcon />
      <input
        ref={input}
        type="search"
        aria-label="Search projects"
        placeholder="Search projects"
        maxLength={100}
        spellCheck={false}
        autoCapitalize="off"
        onChange={(event) => search(event.target.value)}
      />
      <kbd aria-hidden>/</kbd>
    </div>
  );
}
