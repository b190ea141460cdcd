import { freezePeriod } from '../../src/cli/describe.js';
import { useServer } from './fixture.js';

const t = useServer();

test("unfreeze gives the full name of a deployer's freeze, and lifts nothing", async () => {
  const deployer = await t.api.withToken('deployer', { projects: [t.project] });
  const { body } = await deployer.send('PUT', '/v1/freezes/incident', { project: t.project, reason: 'down' });
  expect(await t.cli(['unfreeze', 'incident'])).toMatchObject({
    code: 66,
    stderr: expect.stringContaining(`Did you mean ${body.freeze.name}?`),
  });
  expect((await t.cli(['unfreeze', body.freeze.name])).code).toBe(0);
});

test.each([
  ['BST', 'BST (read as Asia/Dhaka)'],
  ['UTC', 'UTC'],
  ['Asia/Kolkata', 'Asia/Kolkata'],
])('the stored time zone %s is shown as %s', (timeZone, shown) => {
  const freeze: any = { weekly: { from: 'fri 16:00', until: 'mon 08:00', timeZone } };
  expect(freezePeriod(freeze)).toBe(`weekly fri 16:00 to mon 08:00 ${shown}`);
});
