import { groupBy } from '../../../collections/group-by.js';
import type { Config } from '../../../config/config.js';
import { httpUrl, Secrets, type WebhookEntry } from '../../../config/webhooks.js';
import type { DeliverySettings } from '../settings.js';

export type EventFilter = Pick<WebhookEntry, 'projects' | 'environments' | 'events'>;

/** One URL, with all that the settings say about it. */
export interface WebhookEndpoint {
  /** Stands for the URL in logs and metrics. */
  readonly name: string;
  readonly url: string;
  readonly secrets: readonly string[];
  /** It gets each event that passes one of these, once. */
  readonly filters: readonly EventFilter[];
  /** The least time between two messages. */
  readonly intervalMs: number;
}

/** Slack takes one message a second at each URL. */
const SLACK_HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com'];

function intervalMsOf(url: string, entries: readonly Pick<WebhookEntry, 'messagesPerSecond'>[]): number {
  const rates = entries.flatMap(({ messagesPerSecond }) => messagesPerSecond ?? []);
  if (rates.length > 0) return 1000 / Math.min(...rates);
  return SLACK_HOSTS.includes(new URL(url).hostname) ? 1000 : 0;
}

/** The endpoints of the variables and of the file. Entries with one URL share its place in the log and its pace. */
export function webhookEndpoints(
  { webhooks: shortForm }: DeliverySettings,
  config: Config,
): WebhookEndpoint[] {
  const fromVariables = (shortForm?.urls ?? []).map((url, index) => ({
    name: `webhook-${index + 1}`,
    url,
    secrets: shortForm!.secrets,
    filters: [{ events: shortForm!.events }],
    intervalMs: intervalMsOf(url, []),
  }));
  const byUrl = groupBy(config.webhooks, ({ urlEnv }) => httpUrl().parse(config.variable(urlEnv)));
  const fromFile = [...byUrl].map(([url, entries]) => {
    const secretNames = entries.flatMap(({ secretEnv }) => secretEnv);
    return {
      name: entries[0]!.urlEnv,
      url,
      secrets: [...new Set(secretNames.flatMap((name) => Secrets.parse(config.variable(name))))],
      filters: entries,
      intervalMs: intervalMsOf(url, entries),
    };
  });
  return [...fromVariables, ...fromFile];
}
