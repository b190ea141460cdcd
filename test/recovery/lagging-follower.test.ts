import { jest } from '@jest/globals';
import { ViewRunner } from '../../projections/runner.js';
import { Database } from '../../src/database/database.js';
import { newProject } from '../support/api.js';
import { useCleanUp } from '../support/clean-up.js';
import { describeWithPostgres } from '../support/database.js';
import { useReplicas } from '../support/replica.js';
import { until } from '../support/until.js';

// A recovery learns of lost claims from the replicas that have heard of them.
describeWithPostgres('a replica whose views another has written further', () => {
  const cluster = useReplicas();
  const cleanUp = useCleanUp();
  afterEach(() => jest.restoreAllMocks());

  /** A second runner, which gets the page with one claim and stalls until the first has written another. */
  async function stallRunner(where: 'before the page' | 'after the page, and then fails') {
    const { api } = cluster;
    const store = cluster.storeOf();
    const projects = [newProject(), newProject()];
    await api.environment(projects[0]);

    const follow = store.follow.bind(store);
    let isFollowing, release;
    const stall = () => new Promise((resolve) => (release = resolve));
    jest.spyOn(store, 'follow').mockImplementationOnce(async function* (after, signal) {
      isFollowing = true;
      for await (const page of follow(after, signal)) {
        const isFirst = !release && page.events.length > 0;
        if (isFirst && where === 'before the page') await stall();
        yield page;
        if (!isFirst || where === 'before the page') continue;
        await stall();
        throw new Error('The connection broke.');
      }
    });
    const runner = new ViewRunner(cluster.replicas[0].app.get(Database), store, () => {});
    const heard = [];
    runner.onAdvance((events = []) => {
      for (const { type, body } of events) if (type === 'PublishRequested') heard.push(body.project);
    });
    runner.start();
    cleanUp(() => runner.stop());
    await until(() => isFollowing);

    await api.claim(projects[0]);
    await until(() => release);
    await api.claim(projects[1]);
    await api.environment(projects[1]);
    return { runner, store, projects, heard, release };
  }

  test('shows no claim before it has heard of it', async () => {
    const { runner, projects, heard, release } = await stallRunner('before the page');
    const read = runner.catchUp();
    release();
    await read;
    expect(heard).toEqual(projects);
  });

  test('hears of a claim that was written while its connection was broken', async () => {
    const { runner, projects, heard, release } = await stallRunner('after the page, and then fails');
    release();
    await until(() => runner.catchUp());
    expect(heard).toEqual(projects);
  });

  test.each([
    ['is gone', async () => []],
    ['cannot be read', () => Promise.reject(new Error('The stream is damaged.'))],
  ])('goes on from the checkpoint if the last event that it heard of %s', async (_how, answer) => {
    const { runner, store, projects, heard, release } = await stallRunner('after the page, and then fails');
    const read = store.read.bind(store);
    jest
      .spyOn(store, 'read')
      .mockImplementation((stream, ...range) =>
        stream.includes(projects[0]) ? answer() : read(stream, ...range),
      );
    release();
    await until(() => runner.catchUp());
    expect(heard).toEqual([projects[0]]);
  });
});
