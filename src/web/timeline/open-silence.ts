import { wasHeartbeating } from '../../replay/explanation.js';
import type { Replay } from '../../replay/index.js';

/** A holder that is silent as a recording ends has no event that says so, yet is what the reader came to see. */
export function markOpenSilence({ lanes, recording, differences }: Replay): void {
  if (!recording) return;
  const heardAt = new Map<string, string | null>();
  for (const { holder } of recording.environments) if (holder) heardAt.set(holder.id, holder.lastHeartbeatAt);
  for (const { type, at, data } of recording.events)
    if (type === 'DeploymentHeartbeat') heardAt.set(data.deploymentId, at);

  const { until } = recording;
  for (const { deploymentId, request, observed, replayed } of lanes) {
    if (observed.status !== 'running') continue;
    const from = Math.max(Date.parse(heardAt.get(deploymentId) ?? '') || 0, observed.startedAt ?? 0);
    if (wasHeartbeating(from, until, request.leaseSeconds)) continue;
    // Under other choices, the replayed holder is a simulated one.
    for (const run of differences ? [observed, replayed] : [observed])
      (run.stalls ??= []).push({ from, until });
  }
}
