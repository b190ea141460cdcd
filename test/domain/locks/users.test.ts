import { type LockTicket, type LockUser, lockUsers } from '../../../src/domain/index.js';

const hold: LockUser = {
  project: 'db',
  environment: 'production',
  deploymentId: 'dep_1',
  locks: { orders: 'exclusive' },
  status: 'kept',
  since: null,
};
const ticket: LockTicket = {
  ...hold,
  deploymentId: 'dep_1',
  ticket: 1,
  requestedAt: '2027-03-01T12:00:00.000Z',
};
const state = { lastTicket: 1, tickets: [ticket] };

test('a hold is listed once, although an earlier survey did not know its ticket', () => {
  expect(lockUsers(state, [hold])).toEqual([ticket]);
});

test('a lock that a hold has gained since its ticket is listed too', () => {
  const gained: LockUser = { ...hold, locks: { billing: 'shared' } };
  expect(lockUsers(state, [gained])).toEqual([gained, ticket]);
});
