import { proxyFor } from '../../src/client/proxy.js';

const PROXY = 'http://proxy.test:3128/';

test.each([
  ['https://a.test', { HTTPS_PROXY: PROXY }, PROXY],
  ['https://a.test', { https_proxy: 'proxy.test:3128', HTTPS_PROXY: 'http://other.test' }, PROXY],
  ['https://a.test', { HTTP_PROXY: PROXY }, undefined],
  ['http://a.test', { HTTP_PROXY: PROXY }, PROXY],
  ['http://a.test', { http_proxy: PROXY, no_proxy: 'a.test' }, undefined],
  ['http://a.test', { HTTPS_PROXY: PROXY }, undefined],
  ['http://localhost:7400', { HTTP_PROXY: PROXY }, undefined],
  ['http://[::1]:7400', { HTTP_PROXY: PROXY }, undefined],
])('%s with %j goes through %s', (url, variables, proxy) => {
  expect(proxyFor(new URL(url), variables)?.href).toBe(proxy);
});

test.each([
  ['*', 'a.test', true],
  ['b.test, CORP.test', 'a.corp.test', true],
  ['.corp.test', 'corp.test', true],
  ['*.corp.test', 'a.corp.test', true],
  ['corp.test', 'notcorp.test', false],
  ['a.test:443', 'a.test', true],
  ['a.test:443', 'a.test:8443', false],
  ['10.0.0.0/8', '10.1.2.3', true],
  ['10.0.0.0/8,10.0.0.0/99,2.3', '11.1.2.3', false],
  ['10.1.2.3', '10.1.2.3:7400', true],
  ['fd00::/8', '[fd00::1]', true],
  ['[fd00::1]:443', '[fd00::1]', true],
  [',', 'a.test.', false],
])('NO_PROXY=%s covers %s: %s', (NO_PROXY, host, covered) => {
  expect(proxyFor(new URL(`https://${host}`), { HTTPS_PROXY: PROXY, NO_PROXY }) === undefined).toBe(covered);
});

test.each([
  ['p%40ss', 'p@ss'],
  ['p@ss', 'p@ss'],
  ['100%sure%21', '100%sure!'],
])('the password %s is sent as %s', (written, sent) => {
  const proxy = proxyFor(new URL('https://a.test'), { HTTPS_PROXY: `http://ci:${written}@proxy.test` });
  expect(decodeURIComponent(proxy!.password)).toBe(sent);
});

test('a proxy that cannot be used is an error that keeps its password', () => {
  const find = () => proxyFor(new URL('https://a.test'), { HTTPS_PROXY: 'socks5://ci:hunter2@proxy.test' });
  expect(find).toThrow(/^HTTPS_PROXY must look like(?!.*hunter2)/);
});
