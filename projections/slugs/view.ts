import type { SlugEvent } from '../../src/domain/index.js';
import { type Columns, insertRows } from '../columns.js';
import type { FoldedEvent, View } from '../view.js';

const whileReserved =
  (value: (event: SlugEvent) => string) =>
  (event: SlugEvent): string | null =>
    event.type === 'SlugReserved' ? value(event) : null;

const COLUMNS: Columns<SlugEvent> = {
  slug: ['text', ({ data }) => data.slug],
  generation: ['bigint', ({ data }) => data.generation],
  project: ['text', whileReserved(({ project }) => project)],
  body: [
    'text',
    whileReserved(({ data, at, principal }) =>
      JSON.stringify({ slug: data.slug, reservedAt: at, reservedBy: principal }),
    ),
  ],
};

function lastOfEachSlug(events: readonly FoldedEvent[]): SlugEvent[] {
  const last = new Map<string, SlugEvent>();
  for (const { event } of events)
    if (event.type === 'SlugReserved' || event.type === 'SlugReleased') last.set(event.data.slug, event);
  return [...last.values()];
}

/** Which project owns each slug. One that was released has no project. */
export const slugsView: View = {
  table: 'slugs',
  key: ['slug'],

  create: (schema) => `
    create table ${schema}.slugs (
      slug text collate "C" primary key,
      generation bigint not null,
      project text collate "C",
      body text
    );`,

  indexes: ['slugs (project, slug)'],

  write: (schema, { events }) =>
    insertRows(
      `${schema}.slugs`,
      COLUMNS,
      lastOfEachSlug(events),
      'on conflict (slug) do update set generation = excluded.generation, project = excluded.project, body = excluded.body',
    ),
};
