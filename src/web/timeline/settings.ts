import { LIMITS, type OnConflict } from '../../client/index.js';
import type { ReadOptions, WhatIf } from '../../replay/index.js';
import { FIELDS, MEANINGS } from '../../replay/logs/reading.js';
import type { Params } from '../ui/address.js';

/* The controls and the replay both take their values from here, so that they cannot disagree. */

export const POLICIES: OnConflict[] = ['reject', 'queue', 'latest', 'cancel'];
/** An address cannot hold an empty value, so this stands for "read no column". */
export const NO_COLUMN = '-';
export const columnParam = (field: string): string => `column.${field}`;
const OUTCOME_PREFIX = 'outcome.';
export const outcomeParam = (word: string): string => OUTCOME_PREFIX + word;

export const takesDebounce = (policy: string | undefined): boolean =>
  policy === 'latest' || policy === 'cancel';

function wholeNumber(text: string | undefined, least: number, most: number): number | undefined {
  const value = Number(text || NaN);
  return Number.isInteger(value) && value >= least && value <= most ? value : undefined;
}

export function whatIfOf({ policy, lease, debounce }: Params): WhatIf {
  return {
    onConflict: POLICIES.find((each) => each === policy),
    leaseSeconds: wholeNumber(lease, 1, LIMITS.leaseSeconds),
    debounceSeconds: takesDebounce(policy) ? wholeNumber(debounce, 0, LIMITS.debounceSeconds) : undefined,
  };
}

export function readOptionsOf(params: Params): ReadOptions {
  if (!params.file) return {};
  const columns = FIELDS.flatMap((field) => {
    const name = params[columnParam(field)];
    return name ? [[field, name === NO_COLUMN ? '' : name] as const] : [];
  });
  const outcomes = Object.entries(params).flatMap(([name, value]) => {
    const meaning = MEANINGS.find((each) => each === value);
    return meaning && name.startsWith(OUTCOME_PREFIX)
      ? [[name.slice(OUTCOME_PREFIX.length), meaning] as const]
      : [];
  });
  return {
    timeZone: params.timeZone,
    dateOrder: (['dmy', 'mdy'] as const).find((order) => order === params.dateOrder),
    project: params.fileProject,
    columns: Object.fromEntries(columns),
    outcomes: Object.fromEntries(outcomes),
  };
}
