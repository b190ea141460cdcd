import { BlockList, isIP } from 'node:net';
import querystring from 'node:querystring';
import { ShiplockError } from './errors.js';

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** The proxy that the usual variables name for `url`. A request to this machine, and its token, never leave it. */
export function proxyFor(url: URL, variables: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string => (variables[name.toLowerCase()] || variables[name] || '').trim();
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = read(name);
  if (!address || isLoopback(url)) return undefined;
  const exceptions = read('NO_PROXY').toLowerCase();
  if (exceptions.split(/[\s,]+/).some((exception) => covers(exception, url))) return undefined;

  const proxy = URL.parse(address.includes('://') ? address : `http://${address}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) {
    // As in curl, a % that encodes nothing stands for itself. The proxy library would throw, and leave its socket open.
    for (const part of ['username', 'password'] as const)
      proxy[part] = encodeURIComponent(querystring.unescape(proxy[part]));
    return proxy;
  }
  // The value is not repeated, since it may hold a password.
  throw new ShiplockError(
    'invalid_request',
    `${name} must look like http://proxy.example.com:3128, with any #, / or ? in a password percent-encoded. To use no proxy, add ${url.hostname} to NO_PROXY.`,
  );
}

/** As in curl, a name covers its subdomains and a range covers its addresses. `proxy-from-env` does neither. */
function covers(exception: string, url: URL): boolean {
  if (exception === '*') return true;
  const [, pattern = exception, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exception) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const host = withoutBrackets(url.hostname);
  if (isIP(host)) return inRange(host, withoutBrackets(pattern));
  const domain = pattern.replace(/^\*?\./, '');
  return domain !== '' && (host === domain || host.endsWith(`.${domain}`));
}

function inRange(address: string, range: string): boolean {
  const [family, allBits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, network = '', bits = allBits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(bits) > allBits) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}
