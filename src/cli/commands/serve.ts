import type { Command } from 'commander';
import type { Server } from '../../server/server.js';
import { tell } from '../output.js';
import { SIGN_IN_LINK_USE, signInLink } from '../sign-in-link.js';

const SETTINGS = `
Settings:
  SHIPLOCK_HOST             the address to listen on (127.0.0.1)
  SHIPLOCK_PORT             the port (7400)
  SHIPLOCK_DATA_DIR         for the embedded database and the admin token (your user's data folder)
  SHIPLOCK_DATABASE_URL     PostgreSQL, in place of the embedded database
  SHIPLOCK_EVENTSTORE_URL   EventStoreDB for the events, with PostgreSQL for the views
  SHIPLOCK_ADMIN_TOKEN      the admin's token (made at the first start)
  SHIPLOCK_CONFIG           a YAML file with identity providers and webhooks
  SHIPLOCK_LEASE_SECONDS    how long a holder may be silent (300)
  SHIPLOCK_PUBLISH_RATE     publishes per token, project and second; 0 is no limit (200)
  SHIPLOCK_LOG_DAYS         how long the output of deploys is kept (30)
  SHIPLOCK_LOG_LEVEL        debug, info, warn, error or silent (info)

Dispatch and webhooks:
  SHIPLOCK_ORCHESTRATOR_URL     is sent each claim that waits for an orchestrator
  SHIPLOCK_ORCHESTRATOR_SECRET  signs those; make one with: echo whsec_$(openssl rand -base64 32)
  SHIPLOCK_WEBHOOK_URLS         are sent events; separate them with commas or spaces
  SHIPLOCK_WEBHOOK_SECRET       signs those; make it the same way
  SHIPLOCK_WEBHOOK_EVENTS       the event types to send (results, approvals, overrides, freezes, recoveries)`;

async function howToSignIn({ app, adminToken, url }: Server): Promise<string> {
  const { cliCommand } = await import('../../server/dashboard/cli-command.js');
  const links = app.get((await import('../../server/dashboard/sign-in-link.js')).SignInLink);
  // A store that fails just now is no reason to stop serving.
  const isFirstStart = adminToken.isNew || (adminToken.file && (await links.isFirstUse().catch(() => false)));
  return isFirstStart
    ? `${SIGN_IN_LINK_USE}: ${signInLink(url, links.issue().code)}`
    : `For a link that signs you in to the dashboard, run: ${cliCommand()} dashboard`;
}

export function define(command: Command): void {
  command.addHelpText('after', SETTINGS).action(async () => {
    // A bad setting is reported before the second that Nest takes to load.
    const settings = (await import('../../server/settings.js')).readSettings(process.env);
    const { keepHeapSmall } = await import('../../server/lifecycle/heap.js');
    const server = await (await import('../../server/server.js')).startServer(settings);
    keepHeapSmall();
    // npm passes on a signal that the terminal has already sent, so a second one must not cut the stop short.
    const stopping = new Promise((stop) => process.on('SIGINT', stop).on('SIGTERM', stop));
    tell(`Listening on ${server.url}, with events in ${server.storage}.`);
    if (server.adminToken.file) tell(`The admin token is in ${server.adminToken.file}`);
    await Promise.race([stopping, howToSignIn(server).then(tell)]);
    await stopping;
    await server.stop();
  });
}
