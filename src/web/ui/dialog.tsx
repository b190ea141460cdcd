import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';

export interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export const closeDialogOf = (element: Element): void => element.closest('dialog')?.close();

/** The browser's own modal dialog, which keeps the focus inside and gives it back. It stays open while `isLocked`. */
export function Dialog({
  title,
  onClose,
  isLocked = false,
  children,
}: DialogProps & { readonly isLocked?: boolean }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input:not([type=checkbox]), select')?.focus();
  }, []);
  // A browser lets a page refuse only the first Escape, so a locked dialog that has closed is opened again.
  const closed = (): void => (isLocked ? dialog.current?.showModal() : onClose());
  return (
    <dialog
      ref={dialog}
      aria-labelledby={id}
      onCancel={(event) => isLocked && event.preventDefault()}
      onClose={closed}
    >
      <header>
        <h2 id={id}>{title}</h2>
        <button
          className="quiet icon"
          aria-label="Close"
          disabled={isLocked}
          onClick={(event) => closeDialogOf(event.currentTarget)}
        >
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}
