import { type ExecutionContext, UseGuards } from '@nestjs/common';
import { Refusal } from '../../src/server/http/refusal.js';
import { PublishingController } from '../../src/server/publishing/publishing.controller.js';
import { useReplicas } from '../support/replica.js';

// As if a newcomer had written @UseGuards above the method.
const guard = {
  canActivate(context: ExecutionContext) {
    const { caller, params } = context.switchToHttp().getRequest();
    if (params.project === 'guarded') throw new Refusal('forbidden', `Not for ${caller.principal.name}.`);
    return true;
  },
};
const { prototype } = PublishingController;
UseGuards(guard)(prototype, 'publish', Object.getOwnPropertyDescriptor(prototype, 'publish')!);

const cluster = useReplicas();

test("a guard on a controller's method runs, after authentication", async () => {
  expect((await cluster.api.publish('guarded')).body).toMatchObject({
    status: 403,
    detail: 'Not for admin.',
  });
  expect((await cluster.api.publish('open')).status).toBe(201);
  expect(await cluster.api.audit('guarded')).toEqual([]);
});

test('it runs for the entries of a batch too', async () => {
  const requests = [{ method: 'POST', path: '/v1/projects/guarded/environments/production/publish' }];
  const { answers } = (await cluster.api.send('POST', '/v1/batch', { requests })).body;
  expect(answers).toMatchObject([{ status: 403, body: { detail: 'Not for admin.' } }]);
});

test('a caller is authenticated before its body is looked at', async () => {
  const path = '/v1/projects/shop/environments/production/publish';
  expect((await cluster.api.as('unknown').send('POST', path, '{')).status).toBe(401);
});
