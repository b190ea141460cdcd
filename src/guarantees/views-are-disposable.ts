import { stringify } from 'safe-stable-stringify';
import type { Deployment } from '../contract/index.js';
import type { CheckerFactory, Finding } from './checker.js';
import { type Call, firstStaleReply, inRealTime, isRead, type Rows } from './client-history.js';

/** Rebuilding the views gives the same rows. A read sees every write acknowledged before it. */
export const viewsAreDisposable: CheckerFactory = (_state, { calls, views = [] }) => ({
  end: () =>
    views.map(({ name, kept, rebuilt }) => firstDifference(name, kept, rebuilt)).find(Boolean) ??
    firstStaleReply(calls, isRead) ??
    firstBlindRead(calls),
});

type Row = Rows[number] | null | undefined;

function firstDifference(view: string, kept: Rows, rebuilt: Rows): Finding | undefined {
  for (let index = 0; index < Math.max(kept.length, rebuilt.length); index++) {
    const message = rowDifference(view, kept[index], rebuilt[index]);
    if (message) return { message };
  }
  return undefined;
}

/** Names the first field in which a row differs from its rebuilt twin. `key` lists the columns that identify it. */
export function rowDifference(
  view: string,
  kept: Row,
  rebuilt: Row,
  key: readonly string[] = [],
): string | undefined {
  if (stringify(kept ?? null) === stringify(rebuilt ?? null)) return undefined;
  const name = key.map((column) => `${column} ${stringify((kept ?? rebuilt)?.[column])}`).join(', ');
  const row = `row${name && ` with ${name}`}`;
  if (!kept) return `The ${view} view lacks a ${row} that a rebuild gives.`;
  if (!rebuilt) return `The ${view} view has a ${row} that a rebuild does not give.`;
  return `In the ${view} view, the ${row} has ${fieldDifference(kept, rebuilt, [])}.`;
}

function fieldDifference(kept: unknown, rebuilt: unknown, path: string[]): string {
  if (isObject(kept) && isObject(rebuilt)) {
    const field = Object.keys({ ...kept, ...rebuilt }).find(
      (name) => stringify(kept[name]) !== stringify(rebuilt[name]),
    );
    if (field) return fieldDifference(kept[field], rebuilt[field], [...path, field]);
  }
  const [was, is] = [kept, rebuilt].map((value) => stringify(value)?.slice(0, 200) ?? 'nothing');
  return `${path.join('.')} ${was} where a rebuild gives ${is}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

/** Finds a read that misses a deployment altogether, or shows an older one in its place. */
function firstBlindRead(calls: readonly Call[] | undefined): Finding | undefined {
  const known = new Set<string>();
  const fences = new Map<string, { claimed: number; succeeded: number }>();
  const latest = (project: string, environment?: string): { claimed: number; succeeded: number } =>
    fences.get(`${project} ${environment}`) ?? { claimed: 0, succeeded: 0 };

  function learn({ id, project, environment, fence, status, kind }: Deployment): void {
    known.add(id);
    const { claimed, succeeded } = latest(project, environment);
    fences.set(`${project} ${environment}`, {
      claimed: Math.max(claimed, fence ?? 0),
      succeeded: Math.max(succeeded, status === 'succeeded' && kind !== 'task' ? (fence ?? 0) : 0),
    });
  }

  return inRealTime(calls, learn, (call) => {
    const { reply, deploymentId = '' } = call;
    if (!reply || !isRead(call)) return undefined;
    if (reply.status === 404 && known.has(deploymentId))
      return `${deploymentId} was not found after it had been acknowledged.`;
    const { current, live } = reply.body;
    const { claimed, succeeded } = latest(call.project, call.environment);
    if (current && (current.fence ?? 0) < claimed)
      return `${current.id} is shown as holder after a later claim.`;
    if (live && (live.fence ?? 0) < succeeded) return `${live.id} is shown as live after a later success.`;
    return undefined;
  });
}
