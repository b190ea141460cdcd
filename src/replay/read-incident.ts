import { observe } from './engine/observe.js';
import { isIncidentFile, readIncidentFile } from './export/incident-file.js';
import type { Incident } from './incident.js';
import { InputError } from './input-error.js';
import { checkSize } from './input-limits.js';
import { readLogRows } from './logs/log-rows.js';
import type { ReadOptions } from './logs/reading.js';

/** Reads an export, or rows of another system's log. Throws an `InputError` that names the line and the cause. */
export function readIncident(input: string, options: ReadOptions = {}): Incident {
  checkSize(input.length);
  const text = input.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (!isIncidentFile(text)) return readLogRows(text, options);
  if (options.project || Object.keys({ ...options.columns, ...options.outcomes }).length > 0)
    throw new InputError('This is an export. It has no columns, status words or project to choose.');
  return observe(readIncidentFile(text), options);
}
