import { type Columns, insertRows } from '../columns.js';
import type { SampleRow, View } from '../view.js';

const COLUMNS: Columns<SampleRow> = {
  seq: ['bigint', ({ seq }) => seq],
  at: ['timestamptz', ({ at }) => at],
  ms: ['bigint', ({ ms }) => (ms === undefined ? null : Math.max(0, Math.round(ms)))],
  measure: ['text', ({ measure }) => measure],
  project: ['text', ({ project }) => project],
  environment: ['text', ({ environment }) => environment],
  deployment_id: ['text', ({ deploymentId }) => deploymentId],
};

/**
 * What statistics are computed from. A plain deploy adds one narrow row, which never changes, so the projector pays
 * little and a query scans little. A figure and the list behind it read the same rows, and cannot disagree.
 */
export const samplesView: View = {
  table: 'samples',
  key: ['seq', 'measure'],

  create: (schema) => `
    create table ${schema}.samples (
      seq bigint not null,
      at timestamptz not null,
      ms bigint,
      measure text collate "C" not null,
      project text collate "C" not null,
      environment text collate "C" not null,
      deployment_id text collate "C"
    );`,

  indexes: ['samples (seq)', 'samples (project, seq)'],

  write: (schema, { samples }) => insertRows(`${schema}.samples`, COLUMNS, samples),
};
