// All tabs share this worker and its one connection: a browser allows only six to a host over HTTP/1.1.
import { type AuditItem, Shiplock } from '../../client/index.js';
import { pause } from '../../client/timing.js';
import { FEED_CHANNEL, type FeedNews, type Heartbeat } from './feed-news.js';

const GATHER_MS = 200;

const channel = new BroadcastChannel(FEED_CHANNEL);
const projects = new Set<string | null>();
const heartbeats = new Map<string, Heartbeat>();
let connected: boolean | undefined;
let following: { readonly token: string; readonly stop: AbortController } | undefined;
let gathering: ReturnType<typeof setTimeout> | undefined;

function announce(): void {
  clearTimeout(gathering);
  gathering = undefined;
  if (connected !== undefined) channel.postMessage({ connected, projects, heartbeats } satisfies FeedNews);
  projects.clear();
  heartbeats.clear();
}

function setConnected(value: boolean): void {
  connected = value;
  announce();
}

function gather({ type, at, project, deploymentId, data }: AuditItem): void {
  if (type === 'DeploymentHeartbeat' && deploymentId) {
    const progress = data.progress ?? heartbeats.get(deploymentId)?.progress;
    heartbeats.set(deploymentId, { at, progress });
  } else {
    projects.add(project);
  }
  gathering ??= setTimeout(announce, GATHER_MS);
}

async function follow(token: string, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      for await (const message of new Shiplock({ url: location.origin, token }).events({}, { signal })) {
        // Tabs read afresh after an outage, so starting over beats catching up on a night's events.
        if (message.type === 'disconnected') break;
        if (message.type === 'connected') setConnected(true);
        else gather(message.event);
      }
    } catch {
      // If the token is at fault, the tabs' own reads will say so.
    }
    if (!signal.aborted) setConnected(false);
    await pause(1000 + 1000 * Math.random(), signal);
  }
}

/** A tab sends its token as it opens, and null as it signs out. */
function onToken({ data: token }: MessageEvent<string | null>): void {
  if (token === following?.token) return;
  following?.stop.abort();
  connected = undefined;
  following = token === null ? undefined : { token, stop: new AbortController() };
  if (following) void follow(following.token, following.stop.signal);
}

addEventListener('connect', (event) => {
  for (const port of (event as MessageEvent).ports) port.onmessage = onToken;
});
addEventListener('message', onToken);
channel.onmessage = ({ data }) => data === null && announce();
