import { Download } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { AuditItem, AuditQuery } from '../../client/index.js';
import { CSV_HEADING, CSV_OPTIONS, csvCells } from '../../history/audit-rows.js';
import { count } from '../../history/wording.js';
import { useSession } from '../session/session.js';
import type { Params } from '../ui/address.js';
import { ActionDialog } from '../ui/dialog.js';
import { Field } from '../ui/form.js';

/** The file is put together in the tab's memory. */
const MOST_EVENTS = 200_000;

async function writerOf(format: string): Promise<{ heading: string; line: (item: AuditItem) => string }> {
  if (format === 'jsonl') return { heading: '', line: (item) => `${JSON.stringify(item)}\n` };
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  return {
    heading: stringify([CSV_HEADING]),
    line: (item) => stringify([[...csvCells(item), JSON.stringify(item.data)]], CSV_OPTIONS),
  };
}

function save(name: string, parts: string[]): void {
  const link = Object.assign(document.createElement('a'), {
    download: name,
    href: URL.createObjectURL(new Blob(parts)),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function DownloadButton({ filters }: { filters: AuditQuery }): ReactNode {
  const { api } = useSession();
  const [isOpen, setIsOpen] = useState(false);
  const [eventsRead, setEventsRead] = useState(0);
  const reading = useRef<AbortController>(null);

  const download = async ({ format = 'csv' }: Params): Promise<void> => {
    const { signal } = (reading.current = new AbortController());
    const { heading, line } = await writerOf(format);
    const lines: string[] = [];
    for await (const item of api.allAudit({ ...filters, order: 'asc' }, { signal })) {
      if (lines.push(line(item)) % 1000 === 0) setEventsRead(lines.length);
      if (lines.length > MOST_EVENTS)
        throw new Error(
          `Over ${count(MOST_EVENTS, 'event')} match. Narrow the filters, or use "shiplock audit --format ${format}".`,
        );
    }
    save(`shiplock-audit.${format}`, [heading, ...lines]);
  };
  const close = (): void => {
    reading.current?.abort();
    setIsOpen(false);
    setEventsRead(0);
  };

  return (
    <>
      <button onClick={() => setIsOpen(true)}>
        <Download /> Download
      </button>
      {isOpen && (
        <ActionDialog title="Download the audit log" verb="Download" act={download} onClose={close}>
          <p>Every event that matches the filters, oldest first.</p>
          <Field label="Format" hint={eventsRead > 0 && `${count(eventsRead, 'event')} read so far.`}>
            <select name="format">
              <option value="csv">CSV</option>
              <option value="jsonl">JSON Lines</option>
            </select>
          </Field>
        </ActionDialog>
      )}
    </>
  );
}
