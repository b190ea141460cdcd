import { z } from 'zod';
import { Time } from './fields.js';

export const LockMode = z.enum(['shared', 'exclusive']);
export type LockMode = z.infer<typeof LockMode>;

/** Locks by name. */
export const LockSet = z.record(z.string(), LockMode);
export type LockSet = Readonly<z.infer<typeof LockSet>>;

export const LockStatus = z
  .enum(['waiting', 'holding', 'kept', 'recovery'])
  .describe(
    "`kept`: its deployment has ended, and a policy's hold keeps the lock. " +
      '`recovery`: the environment is paused, and a deployment that the store has lost may still have the lock.',
  );
export type LockStatus = z.infer<typeof LockStatus>;

const detail = z.string().nullable();

export const LockEntry = z
  .object({
    mode: LockMode,
    status: LockStatus,
    since: Time.nullable(),
    until: Time.nullable().describe("The end of a recovery's pause."),
    project: detail.describe("Null outside the caller's scope, like all the fields after it."),
    environment: detail,
    deploymentId: detail,
    version: detail,
    by: detail.describe('Who asked for the deployment, in words.'),
  })
  .meta({ id: 'LockEntry' });
export type LockEntry = z.infer<typeof LockEntry>;

export const Lock = z
  .object({
    name: z.string(),
    holders: z.array(LockEntry),
    waiters: z.array(LockEntry).describe('In order of arrival.'),
  })
  .meta({ id: 'Lock' });
export type Lock = z.infer<typeof Lock>;

export const LockList = z.object({ items: z.array(Lock) });
export type LockList = z.infer<typeof LockList>;

const ticket = z.object({
  ticket: z.int().describe('The number of the request for these locks. A claim cites it as `lockTicket`.'),
  environment: z.string(),
  deploymentId: z.string(),
  locks: LockSet,
});

/** The events of the stream of locks. */
export const LOCK_EVENTS = {
  LocksRequested: ticket
    .extend({
      revision: z
        .int()
        .optional()
        .describe(
          "Of the project's stream, where it showed the waiter. Absent for a request that is not recorded yet.",
        ),
    })
    .describe('With the number of a ticket that waits, it takes over that place in the queue.'),
  LocksGranted: ticket,
  LocksWithdrawn: ticket.describe('A waiter gave up its place.'),
  LocksKept: ticket.describe("The deployment has ended, and a policy's hold keeps its locks."),
  LocksReleased: ticket,
};
export type LockEventType = keyof typeof LOCK_EVENTS;

/** In the project's stream. */
export const LockTicketRetired = ticket
  .pick({ ticket: true, environment: true })
  .describe('The project promises that no later claim of the environment cites this ticket, or a lower one.');
