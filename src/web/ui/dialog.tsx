import { useMutation, useQueryClient } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { ShiplockError } from '../../client/index.js';
import type { Params } from './address.js';
import { onSubmit } from './form.js';
import { Notice } from './notice.js';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

const closeDialogOf = (element: Element): void => element.closest('dialog')?.close();

/** The browser's own modal dialog, which keeps the focus inside and gives it back. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input, select')?.focus();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <header>
        <h2 id={id}>{title}</h2>
        <button
          className="quiet icon"
          aria-label="Close"
          onClick={(event) => closeDialogOf(event.currentTarget)}
        >
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface ActionProps extends DialogProps {
  /** The words on the button that does it. */
  readonly verb: string;
  readonly risky?: boolean;
  readonly disabled?: boolean;
  /** The dialog stays open if this fails or gives `false`. */
  readonly act: (fields: Params) => Promise<unknown>;
}

export function ActionDialog({ verb, risky, disabled, act, children, ...dialog }: ActionProps): ReactNode {
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const { mutate, isPending, error } = useMutation({
    mutationFn: act,
    onSuccess: (result) => result !== false && form.current && closeDialogOf(form.current),
    onSettled: () => void queries.invalidateQueries(),
  });
  return (
    <Dialog {...dialog}>
      <form ref={form} className="stack" onSubmit={onSubmit(mutate)}>
        {children}
        {error && (
          <Notice tone="danger">
            {error.message}
            {error instanceof ShiplockError &&
              error.outcomeUnknown &&
              ' Look at the history before you try again.'}
          </Notice>
        )}
        <footer className="actions">
          <button type="button" onClick={(event) => closeDialogOf(event.currentTarget)}>
            Go back
          </button>
          <button className={risky ? 'risky' : 'primary'} disabled={isPending || disabled}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
