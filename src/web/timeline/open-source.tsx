import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { FolderOpen, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useSession } from '../session/session.js';
import { setParams, useParams } from '../ui/address.js';
import { Notice, Pending } from '../ui/notice.js';
import { PageHeader } from '../ui/page.js';
import { Choices } from './choices.js';
import { ColumnPicker } from './column-picker.js';
import { Incident } from './incident.js';
import { Policies } from './outcome.js';
import type { JobResult, ReplayJob } from './replay.worker.js';
import { runReplay } from './run-replay.js';
import { readOptionsOf, whatIfOf } from './settings.js';
import type { Source } from './sources.js';

/** @param job Its text comes from `input`, and is too long to be a part of the key. */
function useJob(
  input: UseQueryResult<string>,
  source: Source,
  job: Omit<ReplayJob, 'text'>,
): UseQueryResult<JobResult> {
  return useQuery({
    queryKey: ['replay', ...source.key, input.dataUpdatedAt, job],
    queryFn: ({ signal }) => runReplay({ ...job, text: input.data ?? '' }, signal),
    enabled: input.isSuccess,
    placeholderData: keepPreviousData,
    structuralSharing: false,
  });
}

export function OpenSource({ source }: { source: Source }): ReactNode {
  const { api } = useSession();
  const params = useParams();
  const whatIf = whatIfOf(params);
  const options = readOptionsOf(params);
  const input = useQuery({
    queryKey: ['incident', ...source.key],
    queryFn: ({ signal }) => source.read(api, signal),
  });
  const replayed = useJob(input, source, { task: 'replay', options, whatIf });
  const compared = useJob(input, source, {
    task: 'compare',
    options,
    whatIf: { ...whatIf, onConflict: undefined },
  });
  const { replay, reading, notes, problem } = replayed.data ?? {};

  return (
    <>
      <PageHeader title={source.title} about={notes?.join(' ')}>
        {params.project && (
          <button onClick={() => setParams({ until: undefined })}>
            <RefreshCw /> Show up to now
          </button>
        )}
        <Link className="button" href="/timeline">
          <FolderOpen /> Open another
        </Link>
      </PageHeader>
      <Choices>
        {problem && <Notice tone="danger">{problem}</Notice>}
        {params.file && reading && <ColumnPicker reading={reading} hasFailed={Boolean(problem)} />}
      </Choices>
      <Pending query={input.error ? input : replayed} />
      {replay?.lanes.length === 0 && <p className="card blank">There were no requests in this time.</p>}
      {replay?.lanes[0] && (
        <>
          <div className="stack" aria-busy={replayed.isFetching}>
            <Incident key={JSON.stringify(options)} replay={replay} />
          </div>
          <div aria-busy={compared.isFetching}>
            <Pending query={compared} />
            {compared.data?.comparison && <Policies comparison={compared.data.comparison} whatIf={whatIf} />}
          </div>
        </>
      )}
    </>
  );
}
