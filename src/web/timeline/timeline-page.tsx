import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { FolderOpen, RefreshCw } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { Link, Redirect } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { OnConflict } from '../../client/index.js';
import type { ReadOptions, WhatIf } from '../../history/index.js';
import { useSession } from '../session/session.js';
import { address, useParams } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Choices, wholeSeconds } from './choices.js';
import { Incident } from './incident.js';
import { runReplay } from './run-replay.js';
import { SourcePicker } from './source-picker.js';
import { defaultSince, type Source, sourceOf } from './sources.js';
import './timeline.css';

const POLICIES: OnConflict[] = ['reject', 'queue', 'latest', 'cancel'];

export function TimelinePage(): ReactNode {
  const params = useParams();
  const [file, setFile] = useState<File | null>(null);
  const open = useCallback((chosen: File | undefined) => {
    if (!chosen) return;
    setFile(chosen);
    navigate(address('/timeline', { file: chosen.name }));
  }, []);
  useEffect(() => {
    const allow = (event: DragEvent): void => event.preventDefault();
    const drop = (event: DragEvent): void => {
      event.preventDefault();
      open(event.dataTransfer?.files[0]);
    };
    addEventListener('dragover', allow);
    addEventListener('drop', drop);
    return () => {
      removeEventListener('dragover', allow);
      removeEventListener('drop', drop);
    };
  }, [open]);

  // An address that says "the last day" would show something else to whoever opens it tomorrow.
  if (params.project && !params.since)
    return <Redirect replace to={address('/timeline', { ...params, since: defaultSince(params.until) })} />;
  const source = sourceOf(params, file);
  if (source) return <OpenSource key={JSON.stringify(source.key)} source={source} />;
  return (
    <>
      <PageHeader
        title="Incident timeline"
        about="See what happened, and what would have happened under another policy."
      />
      {params.file && (
        <Notice tone="neutral">A file stays in the tab that opened it. Choose {params.file} again.</Notice>
      )}
      <SourcePicker onFile={open} />
    </>
  );
}

function OpenSource({ source }: { source: Source }): ReactNode {
  const { api } = useSession();
  const { policy, lease, debounce, timeZone, dateOrder, project } = useParams();
  const whatIf: WhatIf = {
    onConflict: POLICIES.find((each) => each === policy),
    leaseSeconds: wholeSeconds(lease),
    debounceSeconds: wholeSeconds(debounce),
  };
  const options = { timeZone, dateOrder } as ReadOptions;

  const input = useQuery({
    queryKey: ['incident', ...source.key],
    queryFn: ({ signal }) => source.read(api, signal),
  });
  const replayed = useQuery({
    queryKey: ['replay', ...source.key, input.dataUpdatedAt, whatIf, options],
    queryFn: ({ signal }) => runReplay({ text: input.data ?? '', whatIf, options }, signal),
    enabled: input.isSuccess,
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
  const replay = replayed.data;

  return (
    <>
      <PageHeader title={source.title} about={replay?.notes.join(' ')}>
        {project && (
          <button onClick={() => void input.refetch()} disabled={input.isFetching}>
            <RefreshCw /> Refresh
          </button>
        )}
        <Link className="button" href="/timeline">
          <FolderOpen /> Open another
        </Link>
      </PageHeader>
      <Choices policies={POLICIES} />
      <Pending query={input.error ? input : replayed} />
      {replay?.lanes.length === 0 && <p className="card blank">There were no requests in this time.</p>}
      {replay?.lanes[0] && (
        <div className="stack" aria-busy={replayed.isFetching}>
          <Incident replay={replay} />
        </div>
      )}
    </>
  );
}
