import { matchesPattern } from '../patterns.js';

const TEAM = 'team:';

/** Whether a policy's list of patterns and teams covers someone. A name never stands for a team. */
export function isListed(
  list: readonly string[],
  names: readonly string[],
  teams: readonly string[] = [],
): boolean {
  return list.some((entry) =>
    entry.startsWith(TEAM)
      ? teams.some((team) => matchesPattern(entry.slice(TEAM.length), team))
      : names.some((name) => matchesPattern(entry, name)),
  );
}

const ENTRIES_SHOWN = 10;

/** A policy's list, for a sentence. */
export function listed(entries: readonly string[]): string {
  const more = entries.length - ENTRIES_SHOWN;
  return entries.slice(0, ENTRIES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
