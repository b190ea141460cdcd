import { count, quoted } from '../../wording/index.js';
import { InputError } from '../input-error.js';
import { type Meaning, MEANINGS, plain, type Reading, type ReadOptions } from './reading.js';
import type { Column, Columns, Row } from './table.js';

export interface RowOutcome {
  readonly meaning: Meaning;
  /** The word says how the deploy ended. Any other word gives way to one that does. */
  readonly isVerdict: boolean;
}

const WORDS: [meaning: Meaning, isVerdict: boolean, words: string][] = [
  ['succeeded', true, 'succeeded success successful ok pass passed ready deployed live'],
  [
    'failed',
    true,
    `failed failure fail error errored timeout timed_out rolled_back
     startup_failure build_failed update_failed pre_deploy_failed`,
  ],
  ['cancelled', true, 'cancelled canceled aborted stopped stale'],
  ['crashed', true, 'crashed abandoned killed lost'],
  ['rejected', true, 'rejected refused'],
  ['ignored', true, 'ignored skipped not_built action_required'],
  ['succeeded', false, 'completed complete done finished neutral active'],
  // Helm, Render and GitHub say these of a deploy that was live until a later one replaced or removed it.
  ['succeeded', false, 'superseded deactivated inactive destroyed uninstalled uninstalling'],
  [
    'running',
    false,
    `running in_progress pending unknown started building deploying canceling cancelling
     pending_install pending_upgrade pending_rollback build_in_progress update_in_progress pre_deploy_in_progress`,
  ],
  [
    'ignored',
    false,
    'created queued requested waiting waiting_for_resource preparing scheduled manual blocked',
  ],
];
const KNOWN = new Map(
  WORDS.flatMap(([meaning, isVerdict, words]) =>
    words.split(/\s+/).map((word): [string, RowOutcome] => [plain(word), { meaning, isVerdict }]),
  ),
);
const UNSTATED: RowOutcome = { meaning: 'running', isVerdict: false };
const FAILED: RowOutcome = { meaning: 'failed', isVerdict: true };
const LISTED_WORDS = 40;

export function isOutcomeWord(word: string): boolean {
  return KNOWN.get(plain(word))?.isVerdict ?? false;
}

/** A column such as `success` or `failed` answers yes or no to its own name. */
function readFlag(column: string, word: string): RowOutcome | undefined {
  const meaning = KNOWN.get(plain(column))?.meaning;
  const isYes = /^(true|t|yes|y|1)$/i.test(word);
  if ((meaning !== 'succeeded' && meaning !== 'failed') || !(isYes || /^(false|f|no|n|0)$/i.test(word)))
    return;
  return { meaning: isYes === (meaning === 'succeeded') ? 'succeeded' : 'failed', isVerdict: true };
}

interface Status {
  readonly column: string;
  readonly word: string;
  /** Absent if the word is not understood. */
  readonly outcome?: RowOutcome;
}

/** Reads how each deploy ended from all its status columns, as GitHub needs: `completed`, and a `conclusion`. */
export class OutcomeReader {
  private readonly mapped: Map<string, RowOutcome>;
  /** A log has far fewer words than rows. */
  private readonly vocabularies: { column: Column; known: Map<string, Status> }[];
  private readonly error: Column | undefined;
  /** The rows that a word left out, or made a success without saying so. */
  private readonly notable = new Map<string, { meaning: Meaning; rows: number }>();

  constructor(columns: Columns, { outcomes = {} }: ReadOptions) {
    this.mapped = new Map(
      Object.entries(outcomes).map(([word, meaning]) => [plain(word), { meaning, isVerdict: true }]),
    );
    this.vocabularies = columns.outcome.map((column) => ({ column, known: new Map() }));
    this.error = columns.error[0];
  }

  /** The words that decide these rows. If there are too many to list, those that are not understood are kept. */
  wordsOf(rows: readonly Row[]): Reading['outcomes'] {
    const deciding = [...new Set(rows.map((row) => decidingStatus(this.statusesOf(row))))].filter(
      (each) => !!each,
    );
    const words = [
      ...new Map(
        deciding.map(({ word, outcome }) => [plain(word), { word, meaning: outcome?.meaning ?? null }]),
      ).values(),
    ];
    if (words.length > LISTED_WORDS)
      words.sort((left, right) => Number(!!left.meaning) - Number(!!right.meaning));
    return words.slice(0, LISTED_WORDS);
  }

  get assumptions(): string[] {
    return [...this.notable]
      .map(([word, { meaning, rows }]) =>
        meaning === 'ignored'
          ? `Left out as never deployed: ${count(rows, 'row')} with ${quoted(word)}.`
          : `Only ${quoted(word)} as the outcome of ${count(rows, 'row')}: assumed a success.`,
      )
      .sort();
  }

  read(row: Row): RowOutcome {
    const statuses = this.statusesOf(row);
    const status = decidingStatus(statuses);
    if (!status) return UNSTATED;
    const { column, word, outcome } = status;
    if (!outcome) {
      throw new InputError(
        `${quoted(word)} in ${quoted(column)} is not a known outcome.`,
        row.where,
        `Say what it means with --outcome ${/^\w[\w-]{0,40}$/.test(word) ? word : 'WORD'}=MEANING, ` +
          `where MEANING is one of ${MEANINGS.join(', ')}.`,
      );
    }
    const { meaning, isVerdict } = outcome;
    const contrary = statuses.find(
      (other) =>
        other.outcome?.isVerdict && (other.outcome.meaning === 'succeeded') !== (meaning === 'succeeded'),
    );
    if (contrary) {
      throw new InputError(
        `${quoted(column)} says ${quoted(word)}, but ${quoted(contrary.column)} says ${quoted(contrary.word)}.`,
        row.where,
        'Choose one with --column outcome=NAME.',
      );
    }
    const isAssumedSuccess = meaning === 'succeeded' && !isVerdict;
    // Helm can mark a failed revision "superseded", and then only its description tells.
    if (isAssumedSuccess && /\bfailed:/i.test(this.error?.value(row) ?? '')) return FAILED;
    if (meaning === 'ignored' || isAssumedSuccess) {
      const rows = this.notable.get(word.toLowerCase())?.rows ?? 0;
      this.notable.set(word.toLowerCase(), { meaning, rows: rows + 1 });
    }
    return outcome;
  }

  private statusesOf(row: Row): Status[] {
    return this.vocabularies.flatMap(({ column, known }) => {
      const word = column.value(row);
      if (word === undefined) return [];
      const status = known.get(word) ?? {
        column: column.name,
        word,
        outcome: this.mapped.get(plain(word)) ?? KNOWN.get(plain(word)) ?? readFlag(column.name, word),
      };
      known.set(word, status);
      return status;
    });
  }
}

/** The first word that is a verdict, or could be one for all we know. Failing that, the first word. */
function decidingStatus(statuses: readonly Status[]): Status | undefined {
  return statuses.find(({ outcome }) => outcome?.isVerdict ?? true) ?? statuses[0];
}
