import { type ReactNode, useState } from 'react';
import { describeReading } from '../../replay/logs/describe-reading.js';
import { FIELDS, type Field as LogField, MEANINGS, type Reading } from '../../replay/logs/reading.js';
import { useParams } from '../ui/address.js';
import { Field } from '../ui/form.js';
import { Card } from '../ui/page.js';
import { columnParam, NO_COLUMN, outcomeParam, readOptionsOf } from './settings.js';

const LABELS: Record<LogField, string> = {
  at: 'Start time',
  project: 'Project',
  environment: 'Environment',
  endedAt: 'End time',
  outcome: 'Outcome',
  version: 'Version',
  actor: 'Actor',
  error: 'Error',
  duration: 'Duration',
  date: 'Date, if apart from the times',
};
const MOST_OFFERED = 1000;

/** How a log's columns and words are read. It belongs in `Choices`, whose form applies it. */
export function ColumnPicker({ reading, hasFailed }: { reading: Reading; hasFailed: boolean }): ReactNode {
  const params = useParams();
  const { timeZone, dateOrder, project, outcomes = {} } = readOptionsOf(params);
  // It stays open once the problem is solved, so that it does not vanish under the pointer.
  const [wasNeeded, setWasNeeded] = useState(hasFailed);
  if (hasFailed && !wasNeeded) setWasNeeded(true);
  const columns = reading.available.slice(0, MOST_OFFERED).map((name): Option => [name, name]);
  // A word that was given a meaning keeps its control even when it is in no column that is read.
  const words = new Map([
    ...Object.keys(outcomes).map((word) => [word, null] as const),
    ...reading.outcomes.map(({ word, meaning }) => [word, meaning] as const),
  ]);

  return (
    <Card title="How the file is read">
      <div className="padded stack tight">
        {describeReading(reading).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
        <details className="picker" open={wasNeeded}>
          <summary>Choose columns, status words and times</summary>
          <fieldset>
            <legend>Columns</legend>
            {FIELDS.map((field) => {
              const chosen = params[columnParam(field)];
              const found = reading.columns[field][0] ?? 'none';
              return (
                <Choice
                  key={field}
                  label={LABELS[field]}
                  name={columnParam(field)}
                  value={chosen}
                  options={[
                    ['', chosen ? 'Automatic' : `Automatic: ${found}`],
                    [NO_COLUMN, 'None'],
                    ...columns,
                  ]}
                />
              );
            })}
          </fieldset>
          {words.size > 0 && (
            <fieldset>
              <legend>Status words</legend>
              {[...words].sort().map(([word, meaning]) => {
                const chosen = params[outcomeParam(word)];
                const automatic = meaning ? `Automatic: ${meaning}` : 'Not understood';
                return (
                  <Choice
                    key={word}
                    label={`"${word}" means`}
                    name={outcomeParam(word)}
                    value={chosen}
                    options={[
                      ['', chosen ? 'Automatic' : automatic],
                      ...MEANINGS.map((each): Option => [each, each]),
                    ]}
                  />
                );
              })}
            </fieldset>
          )}
          <fieldset>
            <legend>What the file does not say</legend>
            <Field label="Name of the project">
              <input key={project} name="fileProject" defaultValue={project} autoCapitalize="off" />
            </Field>
            <Field label="Its time zone">
              <input key={timeZone} name="timeZone" defaultValue={timeZone} placeholder="UTC" />
            </Field>
            <Choice
              label="03/04/2026 is"
              name="dateOrder"
              value={dateOrder}
              options={[
                ['', 'Not known'],
                ['dmy', '3 April'],
                ['mdy', 'March 4'],
              ]}
            />
            <div className="actions">
              <button>Read again</button>
            </div>
          </fieldset>
        </details>
      </div>
    </Card>
  );
}

type Option = [value: string, label: string];

function Choice({
  label,
  name,
  value = '',
  options,
}: {
  label: string;
  name: string;
  value?: string;
  options: Option[];
}): ReactNode {
  // A shared address may name a column that this file does not have.
  const offered: Option[] = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return (
    <Field label={label}>
      {/* The change bubbles to the form, which puts it in the address. */}
      <select name={name} value={value} onChange={() => {}}>
        {offered.map(([each, words], index) => (
          <option key={index} value={each}>
            {words}
          </option>
        ))}
      </select>
    </Field>
  );
}
