import { z } from 'zod';
import { BaseUrl, type Variables } from './fields.js';
import { identitySection, namesOfNoProvider, PeopleSection, type Provider } from './identity.js';
import { parseYaml, readYaml } from './read-yaml.js';
import { type WebhookEntry, webhooksSection } from './webhooks.js';

/** The file that `SHIPLOCK_CONFIG` names. Without one, it is empty. */
export abstract class Config {
  /** The address at which people and jobs reach the server, with no slash at its end. */
  abstract readonly publicUrl?: string;
  abstract readonly identity: readonly Provider[];
  abstract readonly people: Readonly<Record<string, readonly string[]>>;
  abstract readonly webhooks: readonly WebhookEntry[];
  /** The value of a variable that a field such as `clientSecretEnv` names. */
  abstract readonly variable: (name: string) => string | undefined;
}

function configSchema(variables: Variables): z.ZodType<Omit<Config, 'variable'>> {
  return z
    .strictObject({
      publicUrl: BaseUrl.overwrite((url) => url.replace(/\/+$/, '')).optional(),
      identity: identitySection(variables).default([]),
      people: PeopleSection.default({}),
      webhooks: webhooksSection(variables).default([]),
    })
    .refine(({ publicUrl, identity }) => publicUrl || !identity.some((provider) => provider.clientId), {
      path: ['publicUrl'],
      error: 'is required when a provider has a clientId, so that people are sent back here after signing in',
    })
    .superRefine(
      ({ people, identity }, context) => {
        for (const [path, message] of namesOfNoProvider(people, identity))
          context.addIssue({ code: 'custom', path: ['people', ...path], message });
      },
      { when: ({ issues }) => issues.length === 0 },
    );
}

/** It throws a `YamlError` for the first mistake. */
export function loadConfig(
  file: string | undefined,
  environment: NodeJS.ProcessEnv,
  onUnset?: Variables['onUnset'],
): Config {
  const variable = (name: string): string | undefined =>
    (Object.hasOwn(environment, name) && environment[name]?.trim()) || undefined;
  const schema = configSchema({ get: variable, onUnset });
  return { ...(file === undefined ? parseYaml('', '', schema) : readYaml(file, schema)), variable };
}
