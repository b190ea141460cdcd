import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

const REQUEST_TOKEN = 'request-token-of-the-job';

/** The service from which a job of GitHub Actions gets its JWT, for the enclosing file. `issue` makes each one. */
export function useGithubRunner(issue: (audience: string) => Promise<string>) {
  const runner = {
    isDown: false,
    /** Whether each request got a JWT. */
    requests: [] as boolean[],
    /** What the runner sets for a job with the permission `id-token: write`. */
    get variables() {
      const { port } = server.address() as AddressInfo;
      return {
        ACTIONS_ID_TOKEN_REQUEST_URL: `http://127.0.0.1:${port}/idtoken?api-version=2.0`,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: REQUEST_TOKEN,
      };
    },
  };
  const server = createServer(async ({ url, headers }, response) => {
    const query = new URL(url!, 'http://127.0.0.1').searchParams;
    const isKnown = headers.authorization === `Bearer ${REQUEST_TOKEN}` && query.get('api-version') === '2.0';
    const value = isKnown && !runner.isDown && (await issue(query.get('audience')!).catch(() => false));
    runner.requests.push(Boolean(value));
    response.writeHead(value ? 200 : 503).end(JSON.stringify({ value }));
  });

  beforeAll(() => new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve)));
  beforeEach(() => void Object.assign(runner, { isDown: false, requests: [] }));
  afterAll(() => void server.close().closeAllConnections());
  return runner;
}
