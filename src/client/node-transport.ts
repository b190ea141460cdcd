import http from 'node:http';
import { proxyFor } from './proxy.js';
import { onAbort } from './timing.js';
import type { HttpAnswer, HttpRequest, Transport } from './transport.js';

/** The way to one server. */
interface Route {
  readonly request: typeof http.request;
  readonly agent: http.Agent;
  /** The proxy's host, for error messages. */
  readonly proxy?: string;
}

/** The timeout closes an idle connection, or one to a proxy that opens no tunnel. It never ends a slow answer. */
const AGENT_OPTIONS = { keepAlive: true, timeout: 5000 };

const routes = new Map<string, Route>();

/** `fetch` takes twice the time for each request, is slow to load, and does not follow the proxy variables. */
export const defaultTransport: Transport = (request) => {
  const route = routes.get(request.url.origin);
  return route ? send(route, request) : openRoute(request.url).then((opened) => send(opened, request));
};

function send(
  { request, agent, proxy }: Route,
  { url, method, headers, body, signal }: HttpRequest,
): Promise<HttpAnswer> {
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => reject(Object.assign(error, { proxy }));
    const outgoing = request(url, { method, headers, agent }, (response) =>
      resolve({ status: response.statusCode ?? 0, body: response }),
    );
    // Node gives the body of a DELETE no length, and the server would take it for the next request.
    if (method === 'DELETE' && body) outgoing.setHeader('content-length', Buffer.byteLength(body));
    const stopListening = onAbort(signal, () => {
      // A request that still waits for its tunnel reports nothing when it is destroyed.
      fail(new Error('The request was aborted.'));
      outgoing.destroy();
    });
    outgoing.on('error', fail).on('close', stopListening).end(body);
  });
}

/** TLS and the proxy libraries are loaded only for a server that needs them. */
async function openRoute(url: URL): Promise<Route> {
  const secure = url.protocol === 'https:';
  const { request, Agent } = secure ? await import('node:https') : http;
  const proxy = proxyFor(url, process.env);
  const agent = proxy ? await proxyAgent(proxy, secure) : new Agent(AGENT_OPTIONS);
  const route = routes.get(url.origin) ?? { request, agent, proxy: proxy?.host };
  routes.set(url.origin, route);
  return route;
}

async function proxyAgent(proxy: URL, secure: boolean): Promise<http.Agent> {
  return secure
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, AGENT_OPTIONS)
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, AGENT_OPTIONS);
}
