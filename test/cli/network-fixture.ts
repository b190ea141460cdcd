import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { useServer } from './fixture.js';

export const HOST = 'shiplock.test';
export const GATEWAY_KEY = 'key-of-the-gateway';
const PROXY_LOGIN = `Basic ${btoa('ci:p@ss')}`;

/** A company's network on loopback: a proxy with a password, and a gateway with a private authority's certificate. */
export function useNetwork(t: ReturnType<typeof useServer>) {
  const folder = mkdtempSync(join(tmpdir(), 'shiplock-network-'));
  const file = (name: string) => join(folder, name);
  const openssl = (name: string, more: string) =>
    execFileSync(
      'openssl',
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`.split(
        ' ',
      ),
      { cwd: folder, stdio: 'pipe' },
    );
  beforeAll(() => {
    openssl('authority', '-days 2');
    openssl(
      HOST,
      `-CA authority.pem -CAkey authority.key -addext subjectAltName=DNS:${HOST} -addext basicConstraints=CA:false`,
    );
    // So that a direct connection asks no real name server.
    writeFileSync(
      file('dns.cjs'),
      `const dns = require('node:dns'), { lookup } = dns; dns.lookup = (_, ...rest) => lookup('127.0.0.1', ...rest);`,
    );
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  async function listen(server: http.Server) {
    const sockets = new Set<Socket>();
    server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.cleanUp(() => server.close() && sockets.forEach((socket) => socket.destroy()));
    return (server.address() as AddressInfo).port;
  }

  function forward(
    incoming: http.IncomingMessage,
    outgoing: http.ServerResponse,
    port: string,
    path: string,
  ) {
    const { method, headers } = incoming;
    const upstream = http.request({ host: '127.0.0.1', port, path, method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(upstream).on('error', () => outgoing.destroy());
    outgoing.on('close', () => upstream.destroy());
  }

  return async function start({ silentProxy = false } = {}) {
    const proxied: string[] = [];
    const tls = { key: readFileSync(file(`${HOST}.key`)), cert: readFileSync(file(`${HOST}.pem`)) };
    const gateway = https.createServer(tls, (incoming, outgoing) => {
      if (incoming.headers['x-gateway-key'] !== GATEWAY_KEY) outgoing.writeHead(403).end('Forbidden');
      else forward(incoming, outgoing, new URL(t.server.url).port, incoming.url!);
    });
    const proxy = http.createServer((incoming, outgoing) => {
      if (incoming.headers['proxy-authorization'] !== PROXY_LOGIN) return void outgoing.writeHead(407).end();
      const { host, port, pathname, search } = new URL(incoming.url!);
      proxied.push(`${incoming.method} ${host}`);
      forward(incoming, outgoing, port, pathname + search);
    });
    proxy.on('connect', ({ url, headers }, socket) => {
      if (silentProxy) return;
      if (headers['proxy-authorization'] !== PROXY_LOGIN) return void socket.end('HTTP/1.1 407 No\r\n\r\n');
      proxied.push(`CONNECT ${url}`);
      const upstream = connect(Number(url!.split(':')[1]), '127.0.0.1').on('error', () => socket.destroy());
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket
        .on('close', () => upstream.destroy())
        .pipe(upstream)
        .pipe(socket);
    });
    const proxyUrl = `http://ci:p%40ss@127.0.0.1:${await listen(proxy)}`;
    const variables = {
      ...{ https_proxy: '', http_proxy: '', no_proxy: '', NO_PROXY: '' },
      SHIPLOCK_URL: `https://${HOST}:${await listen(gateway)}`,
      SHIPLOCK_HEADERS: `X-Team: shop\nX-Gateway-Key: ${GATEWAY_KEY}\n`,
      HTTPS_PROXY: proxyUrl,
      HTTP_PROXY: proxyUrl,
      NODE_EXTRA_CA_CERTS: file('authority.pem'),
      NODE_OPTIONS: `--require ${file('dns.cjs')}`,
    };
    return { variables, proxied };
  };
}
