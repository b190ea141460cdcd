import type { Transport } from '../client/transport.js';

/** Loading `fetch` takes Node longer than starting does, and `node:http` next to nothing. */
export const nodeTransport: Transport = async ({ url, body, ...options }) => {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  return new Promise((resolve, reject) => {
    request(url, options, (response) => resolve({ status: response.statusCode ?? 0, body: response }))
      .on('error', reject)
      .end(body);
  });
};
