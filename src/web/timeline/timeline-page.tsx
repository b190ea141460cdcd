import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { serverTime, syncClock } from '../live/clock.js';
import { address, setParams, useParams } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { OpenSource } from './open-source.js';
import { SourcePicker } from './source-picker.js';
import { defaultSince, sourceOf } from './sources.js';
import './timeline.css';

export function TimelinePage(): ReactNode {
  const params = useParams();
  const [file, setFile] = useState<File | null>(null);
  const source = sourceOf(params, file);

  function open(chosen: File | undefined): void {
    if (!chosen) return;
    // The settings in a shared address are for the file that it waits for, even if that was saved under another name.
    const keepsSettings = params.file !== undefined && (!source || params.file === chosen.name);
    setFile(chosen);
    navigate(address('/timeline', { ...(keepsSettings && params), file: chosen.name }));
  }
  const onDrop = useEffectEvent(open);
  useEffect(() => {
    const allow = (event: DragEvent): void => event.preventDefault();
    const drop = (event: DragEvent): void => {
      event.preventDefault();
      onDrop(event.dataTransfer?.files[0]);
    };
    addEventListener('dragover', allow);
    addEventListener('drop', drop);
    return () => {
      removeEventListener('dragover', allow);
      removeEventListener('drop', drop);
    };
  }, []);

  if (params.project && !(params.since && params.until)) return <FixWindow />;
  if (source) return <OpenSource key={JSON.stringify(source.key)} source={source} />;
  return (
    <>
      <PageHeader
        title="Incident timeline"
        about="See what happened, and what would have happened under another policy."
      />
      {params.file && (
        <Notice tone="neutral">
          A file stays in the tab that opened it. Choose {params.file} again, and the settings in this address
          apply to it.
        </Notice>
      )}
      <SourcePicker onFile={open} />
    </>
  );
}

/** Puts both ends of the window in the address: "the last day" would be something else to whoever opens it tomorrow. */
function FixWindow(): ReactNode {
  const { since, until } = useParams();
  useEffect(() => {
    let isShown = true;
    void syncClock().then(() => {
      // A window ends just before its `until`.
      const end = until || new Date(serverTime() + 1).toISOString();
      if (isShown) setParams({ since: since || defaultSince(end), until: end }, { replace: true });
    });
    return () => void (isShown = false);
  }, [since, until]);
  return <Pending query={{ data: undefined, error: null }} />;
}
