import { z } from 'zod';
import {
  HOW_TO_MAKE_A_SECRET,
  httpUrl,
  Secrets,
  splitList,
  WebhookEventType,
} from '../../config/webhooks.js';

export interface DeliverySettings {
  readonly orchestrator?: { readonly url: string; readonly secrets: readonly string[] };
  readonly webhooks?: {
    readonly urls: readonly string[];
    readonly secrets: readonly string[];
    readonly events?: readonly WebhookEventType[];
  };
}

function listOf<Item extends string>(item: z.ZodType<Item, string>): z.ZodType<Item[], string> {
  return z
    .string()
    .transform(splitList)
    .pipe(z.array(item).min(1, 'must not be an empty list'))
    .transform((items) => [...new Set(items)]);
}

export const DeliveryVariables = z
  .object({
    SHIPLOCK_ORCHESTRATOR_URL: httpUrl().optional(),
    SHIPLOCK_ORCHESTRATOR_SECRET: Secrets.optional(),
    SHIPLOCK_WEBHOOK_URLS: listOf(
      httpUrl('must be http:// or https:// URLs, separated by commas or spaces'),
    ).optional(),
    SHIPLOCK_WEBHOOK_SECRET: Secrets.optional(),
    SHIPLOCK_WEBHOOK_EVENTS: listOf(WebhookEventType).optional(),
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
      orchestrator: url ? { url, secrets: set.SHIPLOCK_ORCHESTRATOR_SECRET! } : undefined,
      webhooks: urls && { urls, secrets: set.SHIPLOCK_WEBHOOK_SECRET!, events: set.SHIPLOCK_WEBHOOK_EVENTS },
    };
  });
