import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Copyable } from './copy.js';

const DEFAULT_URL = /^http:\/\/(127\.0\.0\.1|localhost):7400$/;

/** A command of the CLI that reaches this server, as it must be typed where the server runs. */
export function CliCommand({ words }: { words: string }): ReactNode {
  const { data: command, isPending } = useQuery({
    queryKey: ['cli'],
    queryFn: async ({ signal }) =>
      ((await (await fetch('/dashboard/cli', { signal })).json()) as { command?: string }).command ?? null,
  });
  if (isPending) return null;
  const url = DEFAULT_URL.test(location.origin) ? '' : `SHIPLOCK_URL=${location.origin} `;
  return (
    <div className="stack tight">
      <Copyable text={`${url}${command ?? 'shiplock'} ${words}`} />
      {command?.startsWith('npx') && (
        <p className="muted small">Run it in the folder in which you started the server.</p>
      )}
    </div>
  );
}

export function WorkerCommand({ project }: { project: string }): ReactNode {
  return <CliCommand words={`worker --project ${project} -- ./deploy.sh`} />;
}
