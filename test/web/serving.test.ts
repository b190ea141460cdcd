import { bodyOf } from '../support/api.js';
import { useReplicas } from '../support/replica.js';

const server = useReplicas();
const anyone = () => server.api.as(null);

describe('serving the dashboard', () => {
  it.each([
    '/',
    '/projects/acme%2Fshop?environment=production',
    '/timeline',
    '/audit',
    '/freezes',
    '/approvals',
    '/policies',
    '/tokens',
    '/login',
  ])('gives the page at %s, never from a cache', async (path) => {
    const { status, headers, body } = await anyone().get(path);
    expect(status).toBe(200);
    expect(body).toContain('<title>Shiplock</title>');
    expect(Object.fromEntries(headers)).toMatchObject({
      'cache-control': 'no-cache',
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
    expect(headers.get('etag')).toBeNull();
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none';.*frame-ancestors 'none'$/);
    expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|:/);
  });

  it('lets assets be cached for good', async () => {
    const [script] = /\/assets\/[\w-]+\.js/.exec(bodyOf(await anyone().get('/')))!;
    const { headers } = await anyone().get(script);
    expect(headers.get('cache-control')).toContain('immutable');
    expect(headers.get('content-type')).toContain('javascript');
  });

  it.each(['/v1/nothing', '/nothing', '/assets/nothing.js'])(
    'answers %s with a problem that is not cached',
    async (path) => {
      const { status, headers, body } = await anyone().get(path);
      expect([status, body.code, headers.get('cache-control')]).toEqual([404, 'not_found', null]);
    },
  );
});
