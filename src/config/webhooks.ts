import { urlToHttpOptions } from 'node:url';
import { z } from 'zod';
import { EnvironmentPattern, EventType, LIMITS, Pattern } from '../contract/index.js';
import { NOT_A_VARIABLE, optionalList, variableName, type Variables } from './fields.js';

// No message here may repeat a URL or a secret.

export const HOW_TO_MAKE_A_SECRET = 'make one with: echo whsec_$(openssl rand -base64 32)';

/** The items of a variable that holds several. */
export function splitList(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}

const Secret = z
  .string()
  .regex(
    /^(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
    `must be whsec_ and at least 24 bytes in base64; ${HOW_TO_MAKE_A_SECRET}`,
  );

const ONE_OR_TWO = 'must hold one secret, or two during a rotation';
export const Secrets = z
  .string()
  .transform(splitList)
  .pipe(z.array(Secret).min(1, ONE_OR_TWO).max(2, ONE_OR_TWO));

export function httpUrl(error = 'must be an http:// or https:// URL'): z.ZodURL {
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

export const WebhookEventType = EventType.exclude(['DeploymentHeartbeat'], {
  error: ({ input }) =>
    `must list event types other than heartbeats, such as DeploymentFailed, and ${JSON.stringify(input)} is not one`,
});
export type WebhookEventType = z.infer<typeof WebhookEventType>;

const RATE_RANGE = 'must be a number from 0.01 to 1000';

export interface WebhookEntry {
  readonly urlEnv: string;
  readonly secretEnv: readonly string[];
  readonly projects?: readonly string[];
  readonly environments?: readonly string[];
  readonly events?: readonly WebhookEventType[];
  readonly messagesPerSecond?: number;
}

export function webhooksSection(variables: Variables): z.ZodType<WebhookEntry[]> {
  const shortForm = splitList(variables.get('SHIPLOCK_WEBHOOK_URLS') ?? '').map(
    (url) => httpUrl().safeParse(url).data,
  );
  const url = httpUrl().refine(
    (given) => !shortForm.includes(given),
    'holds a URL that SHIPLOCK_WEBHOOK_URLS has too. Remove it there, or the filters here would have no effect',
  );
  // A secret can look like the name of a variable, which an error would then repeat.
  const secretName = z
    .string()
    .refine((name) => !name.startsWith('whsec_'), NOT_A_VARIABLE)
    .pipe(variableName(variables, Secrets) as z.ZodType<string, string>);
  const oneOrTwo = 'must name one variable, or two during a rotation';
  return z.array(
    z.strictObject({
      urlEnv: variableName(variables, url),
      secretEnv: z.preprocess(
        (given) => (typeof given === 'string' ? [given] : given),
        z.array(secretName).min(1, oneOrTwo).max(2, oneOrTwo),
      ),
      projects: optionalList(Pattern, LIMITS.patternsPerToken),
      environments: optionalList(EnvironmentPattern, LIMITS.patternsPerToken),
      events: optionalList(WebhookEventType),
      messagesPerSecond: z.number(RATE_RANGE).min(0.01, RATE_RANGE).max(1000, RATE_RANGE).optional(),
    }),
  );
}
