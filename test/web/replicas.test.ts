import { jest } from '@jest/globals';
import { bodyOf, newProject } from '../support/api.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';
import { button, confirm, describeWithChromium, region, shows, SLOW_MS, useBrowser } from './browser.js';

jest.setTimeout(SLOW_MS);

describeWithPostgres('two replicas', () => {
  describeWithChromium('their dashboards', () => {
    const server = useReplicas({ count: 2 });
    const browser = useBrowser(() => server.api.url);

    it('start one deployment between them, and both follow it to its failure', async () => {
      const project = newProject();
      const pages = await Promise.all(
        [0, 1].map((index) => browser.open(`/projects/${project}`, { baseURL: server.via(index).url })),
      );
      const overview = await browser.open(`/?q=${project}`, { baseURL: server.via(1).url });
      for (const page of pages) await button(page, 'Publish').click();
      await Promise.all(pages.map((page) => confirm(page, 'Publish', { Version: 'v1' })));

      const deployment = await until(async () => (await server.api.environment(project)).current);
      for (const page of pages) await shows(region(page, /^Deployment of/), deployment.id);
      const claim = bodyOf(await server.via(0).start({ deployment }));
      await server.via(1).heartbeat(claim, 'Uploading');
      for (const page of [...pages, overview]) await shows(page, 'Uploading');
      await server.via(0).complete(claim, 'failed', { error: 'Out of memory' });
      for (const page of pages) await shows(region(page, 'production'), 'Uncertain');
      await shows(region(overview, 'Needs attention'), 'Out of memory');
      expect(await server.api.audit(project, { type: 'DeploymentClaimed' })).toHaveLength(1);
    });

    it("sign in with the other's link, once", async () => {
      const { code } = bodyOf(await server.via(0).send('POST', '/v1/sign-in-codes'));
      const open = (index: number) =>
        browser.open(`/#sign-in=${code}`, { token: null, baseURL: server.via(index).url });
      await shows(await open(1), 'Connected');
      await shows(await open(0), 'has been used or has expired');
    });
  });
});
