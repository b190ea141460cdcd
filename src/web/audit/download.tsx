import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { AuditItem, AuditQuery } from '../../client/index.js';
import { CSV_HEADING, CSV_OPTIONS, csvCells } from '../../wording/audit-rows.js';
import { count } from '../../wording/index.js';
import { useSession } from '../session/session.js';
import type { Params } from '../ui/address.js';
import { closeDialogOf, Dialog } from '../ui/dialog.js';
import { Facts } from '../ui/facts.js';
import { Field, onSubmit } from '../ui/form.js';
import { Notice, QuarantineNotice } from '../ui/notice.js';
import { saveFile } from '../ui/save-file.js';
import { Time } from '../ui/time.js';
import { describeFilters } from './filters.js';

/** The file is put together in the tab's memory. */
const MOST_EVENTS = 200_000;

async function writerOf(format: string): Promise<{ heading: string; line: (item: AuditItem) => string }> {
  if (format === 'jsonl') return { heading: '', line: (item) => `${JSON.stringify(item)}\n` };
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  return {
    // Without a byte-order mark, spreadsheets do not read the file as UTF-8.
    heading: `\uFEFF${stringify([CSV_HEADING])}`,
    line: (item) => stringify([csvCells(item, JSON.stringify(item.data))], CSV_OPTIONS),
  };
}

interface Props {
  readonly filters: AuditQuery;
  /** The newest event of a paused list. The file ends with it. */
  readonly last?: AuditItem;
  readonly quarantined?: string[];
  readonly onClose: () => void;
}

export function DownloadDialog({ filters, last, quarantined, onClose }: Props): ReactNode {
  const { api } = useSession();
  const [eventsRead, setEventsRead] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  const reading = useRef<AbortController>(null);
  useEffect(() => () => reading.current?.abort(), []);

  const download = async ({ format = 'csv' }: Params): Promise<void> => {
    reading.current?.abort();
    const { signal } = (reading.current = new AbortController());
    const { heading, line } = await writerOf(format);
    const lines: string[] = [];
    for await (const item of api.allAudit({ ...filters, order: 'asc' }, { signal })) {
      if (last && item.id > last.id) break;
      if (lines.push(line(item)) % 1000 === 0) setEventsRead(lines.length);
      if (lines.length > MOST_EVENTS)
        throw new Error(
          `Over ${count(MOST_EVENTS, 'event')} match. Narrow the filters, or use "shiplock audit --format ${format}".`,
        );
    }
    saveFile(`shiplock-audit.${format}`, [heading, ...lines]);
    if (form.current) closeDialogOf(form.current);
  };
  const { mutate, isPending, error } = useMutation({ mutationFn: download });

  return (
    <Dialog title="Download the audit log" onClose={onClose}>
      <form ref={form} className="stack" onSubmit={onSubmit(mutate)}>
        <p>The file holds these events from all pages of the list, oldest first.</p>
        <QuarantineNotice projects={quarantined} />
        <Facts
          facts={{
            ...describeFilters(filters),
            ...(last && {
              'Ends at': (
                <>
                  <Time at={last.at} to="exact" />, where the list is paused
                </>
              ),
            }),
          }}
        />
        <Field label="Format" hint={eventsRead > 0 && `${count(eventsRead, 'event')} read so far.`}>
          <select name="format">
            <option value="csv">CSV</option>
            <option value="jsonl">JSON Lines</option>
          </select>
        </Field>
        {error && <Notice tone="danger">{error.message}</Notice>}
        <footer className="actions">
          <button type="button" onClick={(event) => closeDialogOf(event.currentTarget)}>
            {isPending ? 'Stop' : 'Go back'}
          </button>
          <button className="primary" disabled={isPending}>
            Download
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
