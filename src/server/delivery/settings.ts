import { urlToHttpOptions } from 'node:url';
import { z } from 'zod';
import { EventType } from '../../contract/index.js';

export type WebhookEventType = Exclude<EventType, 'DeploymentHeartbeat'>;

export interface DeliverySettings {
  readonly orchestrator?: { readonly url: string; readonly secret: string };
  readonly webhooks?: {
    readonly urls: readonly string[];
    readonly secret: string;
    readonly types: readonly WebhookEventType[];
  };
}

const DEFAULT_TYPES: WebhookEventType[] = [
  'DeploymentSucceeded',
  'DeploymentFailed',
  'DeploymentAbandoned',
  'DeploymentCancelled',
  'LateResultReported',
  'FreezeSet',
  'FreezeLifted',
  'RecoveryStarted',
  'RecoveryPauseEnded',
];

const HOW_TO_MAKE_A_SECRET = 'make one with: echo whsec_$(openssl rand -base64 32)';

// No message may repeat a URL or a secret.
const Secret = z
  .string()
  .regex(
    /^(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
    `must be whsec_ and at least 24 bytes in base64; ${HOW_TO_MAKE_A_SECRET}`,
  );

function httpUrl(error: string): z.ZodURL {
  return z
    .url({ protocol: /^https?$/, normalize: true, error, abort: true })
    .refine(hasReadableLogin, 'must have %25 for a % in a user name or password');
}

function hasReadableLogin(url: string): boolean {
  try {
    urlToHttpOptions(new URL(url));
    return true;
  } catch {
    return false;
  }
}

function listOf<Item extends string>(item: z.ZodType<Item, string>): z.ZodType<Item[], string> {
  return z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item).min(1, 'must not be an empty list'))
    .transform((items) => [...new Set(items)]);
}

const WebhookType = EventType.exclude(['DeploymentHeartbeat'], {
  error: ({ input }) =>
    `must list event types other than heartbeats, such as DeploymentFailed, and ${JSON.stringify(input)} is not one`,
});

export const DeliveryVariables = z
  .object({
    SHIPLOCK_ORCHESTRATOR_URL: httpUrl('must be an http:// or https:// URL').optional(),
    SHIPLOCK_ORCHESTRATOR_SECRET: Secret.optional(),
    SHIPLOCK_WEBHOOK_URLS: listOf(
      httpUrl('must be http:// or https:// URLs, separated by commas or spaces'),
    ).optional(),
    SHIPLOCK_WEBHOOK_SECRET: Secret.optional(),
    SHIPLOCK_WEBHOOK_EVENTS: listOf(WebhookType).default(DEFAULT_TYPES),
  })
  .refine((set) => !set.SHIPLOCK_ORCHESTRATOR_URL || set.SHIPLOCK_ORCHESTRATOR_SECRET, {
    path: ['SHIPLOCK_ORCHESTRATOR_SECRET'],
    error: `must be set along with SHIPLOCK_ORCHESTRATOR_URL; ${HOW_TO_MAKE_A_SECRET}`,
  })
  .refine((set) => !set.SHIPLOCK_WEBHOOK_URLS || set.SHIPLOCK_WEBHOOK_SECRET, {
    path: ['SHIPLOCK_WEBHOOK_SECRET'],
    error: `must be set along with SHIPLOCK_WEBHOOK_URLS; ${HOW_TO_MAKE_A_SECRET}`,
  })
  .transform((set): DeliverySettings => {
    const { SHIPLOCK_ORCHESTRATOR_URL: url, SHIPLOCK_WEBHOOK_URLS: urls } = set;
    return {
      orchestrator: url ? { url, secret: set.SHIPLOCK_ORCHESTRATOR_SECRET! } : undefined,
      webhooks: urls && { urls, secret: set.SHIPLOCK_WEBHOOK_SECRET!, types: set.SHIPLOCK_WEBHOOK_EVENTS },
    };
  });
