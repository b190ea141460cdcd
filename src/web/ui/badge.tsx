import {
  Ban,
  Check,
  CircleDashed,
  CircleHelp,
  CirclePlay,
  CircleSlash,
  Clock,
  HeartOff,
  Hourglass,
  Lock,
  type LucideIcon,
  OctagonPause,
  SkipForward,
  Snowflake,
  Trash2,
  TriangleAlert,
  Unplug,
  UserCheck,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';

export type Tone = 'ok' | 'active' | 'warning' | 'danger' | 'frozen' | 'neutral';

/** Each state has words and an icon of its own: colour only repeats them. */
export const STATES = {
  queued: ['Queued', 'neutral', Clock],
  unapproved: ['Unapproved', 'warning', UserCheck],
  locked: ['Awaits lock', 'neutral', Lock],
  claimed: ['Starting', 'active', Hourglass],
  unattended: ['No worker', 'warning', Unplug],
  backlogged: ['Worker busy', 'neutral', Hourglass],
  running: ['Running', 'active', CirclePlay],
  stopping: ['Stopping', 'warning', OctagonPause],
  silent: ['Silent', 'danger', HeartOff],
  succeeded: ['Succeeded', 'ok', Check],
  failed: ['Failed', 'danger', X],
  cancelled: ['Cancelled', 'neutral', Ban],
  superseded: ['Superseded', 'neutral', SkipForward],
  abandoned: ['Abandoned', 'danger', TriangleAlert],
  rejected: ['Rejected', 'warning', CircleSlash],
  live: ['Live', 'ok', Check],
  uncertain: ['Uncertain', 'warning', CircleHelp],
  empty: ['Nothing live', 'neutral', CircleDashed],
  destroyed: ['Destroyed', 'neutral', Trash2],
  attention: ['Needs attention', 'danger', TriangleAlert],
  paused: ['Paused', 'warning', OctagonPause],
  frozen: ['Frozen', 'frozen', Snowflake],
  held: ['On hold', 'danger', OctagonPause],
  expired: ['Expired', 'warning', Clock],
  scheduled: ['Scheduled', 'neutral', Clock],
} as const satisfies Record<string, [label: string, tone: Tone, icon: LucideIcon]>;

export type State = keyof typeof STATES;

export function Badge({ state, children }: { state: State; children?: ReactNode }): ReactNode {
  const [label, tone, Icon] = STATES[state];
  return (
    <span className={`badge ${tone}`}>
      <Icon />
      {children ?? label}
    </span>
  );
}
