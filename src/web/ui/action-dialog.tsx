import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { randomKey } from '../../client/deployment-commands.js';
import { hasCode, ShiplockError } from '../../client/index.js';
import type { Params } from './address.js';
import { closeDialogOf, Dialog, type DialogProps } from './dialog.js';
import { onSubmit } from './form.js';
import { Notice } from './notice.js';

/** `done` closes the dialog. `retry` keeps its form for another try. `report` replaces the form with that text. */
export type ActionResult = 'done' | 'retry' | { readonly report: ReactNode };

/** The result of removing something, with `report` if someone else has done so first. */
export async function removing(request: Promise<unknown>, report: string): Promise<ActionResult> {
  try {
    await request;
    return 'done';
  } catch (error) {
    if (hasCode(error, 'not_found')) return { report };
    throw error;
  }
}

/** `key` is the same for every request of one opened dialog. */
type Act = (fields: Params, key: string) => Promise<ActionResult>;

interface Props extends DialogProps {
  /** The words on the button that does it. */
  readonly verb: string;
  readonly risky?: boolean;
  readonly disabled?: boolean;
  readonly act: Act;
  /** Stays in view beside the buttons, as news of a change must. */
  readonly warning?: ReactNode;
  /** Returns to an earlier step. Without it, going back closes the dialog. */
  readonly onBack?: () => void;
}

interface Attempt {
  readonly act: Act;
  readonly fields: Params;
}

/** A form that changes something on the server at most once, and stays open until the server has answered. */
export function ActionDialog(props: Props): ReactNode {
  const { verb, risky, disabled, act, warning, onBack, children, ...dialog } = props;
  const queries = useQueryClient();
  const form = useRef<HTMLFormElement>(null);
  const [key] = useState(randomKey);
  /** A request that may have taken effect. Only that very request may follow it. */
  const [unanswered, setUnanswered] = useState<Attempt>();
  // React disables the button only at its next render, which a double click does not wait for.
  const isSending = useRef(false);

  const { mutate, reset, isPending, error, data } = useMutation({
    mutationFn: (attempt: Attempt) => attempt.act(attempt.fields, key),
    onSettled: (result, failure, attempt) => {
      isSending.current = result === 'done';
      const isUnknown = failure instanceof ShiplockError && failure.outcomeUnknown;
      setUnanswered(isUnknown || (unanswered && hasCode(failure, 'unreachable')) ? attempt : undefined);
      void queries.invalidateQueries();
    },
  });
  useEffect(() => {
    if (data === 'done' && form.current) closeDialogOf(form.current);
  }, [data]);

  const send = (fields: Params): void => {
    if (isSending.current) return;
    isSending.current = true;
    mutate(unanswered ?? { act, fields });
  };

  const goBack = (button: Element): void => {
    if (!onBack || unanswered) return closeDialogOf(button);
    reset();
    onBack();
  };

  if (typeof data === 'object')
    return (
      <Dialog {...dialog}>
        <div className="stack">
          <Notice tone="warning">{data.report}</Notice>
          <footer className="actions">
            <button autoFocus onClick={(event) => closeDialogOf(event.currentTarget)}>
              OK
            </button>
          </footer>
        </div>
      </Dialog>
    );
  return (
    <Dialog {...dialog} isLocked={isPending}>
      <form ref={form} className="stack" aria-busy={isPending} onSubmit={onSubmit(send)}>
        <fieldset className="stack" disabled={unanswered !== undefined}>
          {children}
        </fieldset>
        <footer className="actions">
          {/* The change may be the dialog's own doing. */}
          {!isPending && !unanswered && warning}
          {error && (
            <Notice tone="danger">
              {error.message}
              {unanswered && ' The request may have arrived. Sending it again is safe: it takes effect once.'}
            </Notice>
          )}
          {isPending && (
            <span className="muted grow" role="status">
              Waiting for the answer…
            </span>
          )}
          <button type="button" disabled={isPending} onClick={(event) => goBack(event.currentTarget)}>
            Go back
          </button>
          <button
            className={risky ? 'risky' : 'primary'}
            disabled={isPending || (disabled && !unanswered)}
            // The second click of a double click must not confirm a step that the first has just opened.
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {unanswered ? 'Send it again' : verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
