import { environmentPath } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { runShiplock, serverVariables } from '../support/process.js';
import { firstDecision, PAUSE_SECONDS, useSite } from './site.js';

const DAY = 86_400;
const site = useSite();

describeWithPostgres("a recovery's pause", () => {
  test('keeps its length through steps of the clock before and during it', async () => {
    const { clock } = site;
    const storage = await site.newStorage();
    const { api } = await site.start(storage);
    clock.step(DAY);
    await api.deploy('shop');
    expect((await runShiplock(['recover'], serverVariables(storage))).code).toBe(0);
    await firstDecision(api, 'shop');

    clock.advance(PAUSE_SECONDS - 1);
    const past = await api.get(`${environmentPath('shop')}?at=${clock.iso(-1)}`);
    expect(past.body.freezes).toMatchObject([{ name: 'recovery', until: clock.iso(1) }]);
    for (const seconds of [600, -2 * DAY]) {
      clock.step(seconds);
      expect((await api.publish('shop')).body).toMatchObject({
        code: 'environment_frozen',
        freeze: { until: clock.iso(1) },
      });
    }
    clock.advance(1);
    expect((await api.publish('shop')).status).toBe(201);
  });
});
