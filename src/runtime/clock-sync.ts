/** How often each replica syncs: it reads the database's clock, and records that it can reach the store. */
export const SYNC_INTERVAL_MS = 1000;

/** A longer time with no sync from any replica is an outage. */
export const OUTAGE_MS = 2500;

/** Clocks that differ by less than this between two syncs are only drifting. */
const DRIFT_MS = 100;

/** What the replicas share about time. Its times are by the database's clock, as that stood at the last sync. */
export interface UptimeRecord {
  readonly aliveAt: number;
  readonly resumedAt: number;
  /** The sum of all steps. The database's time less this is steady time. */
  readonly shiftMs: number;
  /** Steady time less the monotonic clock of the machine that sent the last sync. */
  readonly machineOffset: number | null;
}

/** The database's time, read between two moments of this machine's monotonic clock. */
export interface ClockReading {
  readonly now: number;
  readonly sentAt: number;
  readonly receivedAt: number;
}

/** Where steady time less this machine's monotonic clock lies. A round trip leaves it this uncertain. */
export interface OffsetRange {
  readonly least: number;
  readonly most: number;
}

/** What a replica knows from its earlier syncs. */
export interface ReplicaState {
  readonly offset: OffsetRange | undefined;
  readonly shiftMs: number;
  readonly isStale: boolean;
  readonly writesFailed: boolean;
}

export function offsetRange({ now, sentAt, receivedAt }: ClockReading, shiftMs: number): OffsetRange {
  return { least: now - shiftMs - receivedAt, most: now - shiftMs - sentAt };
}

/** The record after a sync: a step of the database's clock goes into the shift, and an outage ends now. */
export function recordAfterSync(
  record: UptimeRecord,
  reading: ClockReading,
  replica: ReplicaState,
): UptimeRecord {
  const gapMs = reading.now - record.aliveAt;
  const measuredMs = measureStep(record, reading, replica);
  // Where no one has counted the time, a gap may be an outage or a step, and is treated as both.
  const isUnexplained = gapMs < -DRIFT_MS || (measuredMs === undefined && gapMs > OUTAGE_MS);
  const stepMs = Math.round(measuredMs || (isUnexplained ? gapMs : 0));
  // A clock that stood still, or went back, can hide a gap from all but a replica that has been without a sync.
  const mayHideGap = measuredMs === undefined && replica.offset !== undefined && replica.isStale;
  const isOutage =
    replica.writesFailed || gapMs - stepMs > OUTAGE_MS || (isUnexplained && !measuredMs) || mayHideGap;
  const shiftMs = record.shiftMs + stepMs;
  return {
    aliveAt: reading.now,
    resumedAt: isOutage ? reading.now : record.resumedAt + stepMs,
    shiftMs,
    machineOffset: offsetRange(reading, shiftMs).least,
  };
}

/** How far the database's clock has stepped since the record was written, if this machine can tell. */
function measureStep(record: UptimeRecord, reading: ClockReading, replica: ReplicaState): number | undefined {
  const { least, most } = offsetRange(reading, record.shiftMs);
  if (!replica.offset) {
    // A machine's clock that agrees with the record's must be the one that wrote it, and has counted the gap.
    const offset = record.machineOffset ?? Infinity;
    return offset >= least - DRIFT_MS && offset <= most + DRIFT_MS ? 0 : undefined;
  }
  const stepMs = least - replica.offset.most;
  const isBehind = most < replica.offset.least - DRIFT_MS;
  if (stepMs <= DRIFT_MS && !isBehind) return 0;
  const gapMs = reading.now - record.aliveAt;
  // Far from the last sync, this count proves nothing: the machine was suspended, or others have gone on without it.
  if (Math.abs(gapMs - stepMs) > OUTAGE_MS) return undefined;
  if (record.shiftMs === replica.shiftMs) return stepMs;
  // Another replica has changed the shift, and may have held steady time back. Going by this count would undo that
  // and shorten the leases set since, so steady time goes on from the last sync.
  return !isBehind && gapMs <= OUTAGE_MS ? gapMs : undefined;
}
