import { get, type IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Api } from '../support/api.js';
import { until } from '../support/until.js';

/** A feed as a plain client sees it, once it is ready. */
export async function openFeed(api: Api, query: Record<string, any> = {}, headers: object = {}) {
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    get(
      `${api.url}/v1/events?${new URLSearchParams(query)}`,
      { agent: false, headers: { authorization: `Bearer ${api.token}`, ...headers } },
      resolve,
    ).on('error', reject),
  );
  if (response.statusCode !== 200) throw new Error(`The feed answered ${response.statusCode}.`);
  const feed = {
    response,
    startsAfter: -1,
    items: [] as any[],
    ended: new Promise((resolve) => response.on('close', resolve).on('error', () => {})),
    types: () => feed.items.map((item) => item.type),
    /** Waits for at least `count` items, and gives all. */
    read: (count: number) => until(() => feed.items.length >= count && feed.items),
    close: () => response.destroy(),
  };
  await new Promise<void>((ready) => {
    const parser = createParser({
      onEvent({ event, id, data }) {
        if (event === 'ready') {
          feed.startsAfter = Number(id);
          return ready();
        }
        const item = JSON.parse(data);
        if (event !== undefined || String(item.id) !== id) throw new Error(`Not an item: ${event} ${id}`);
        feed.items.push(item);
      },
    });
    response.setEncoding('utf8').on('data', (text) => parser.feed(text));
  });
  return feed;
}
