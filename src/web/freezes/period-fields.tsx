import { type ReactNode, useId, useState } from 'react';
import type { FreezeRequest } from '../../client/index.js';
import { serverTime } from '../live/clock.js';
import type { Params } from '../ui/address.js';
import { Field, REQUIRED, TimeField, withInstants } from '../ui/form.js';
import { TIME_ZONE } from '../ui/words.js';

/** A number is that many hours. */
const PERIODS = {
  'Until it is lifted': '',
  'For an hour': '1',
  'For 4 hours': '4',
  'For a day': '24',
  'For 3 days': '72',
  'Until a chosen time': 'chosen',
  'Every week': 'weekly',
};
const DAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

/** What `PeriodFields` holds, as the API takes it. */
export function periodOf(fields: Params): Pick<FreezeRequest, 'from' | 'until' | 'weekly'> {
  const { period, fromDay, fromTime, untilDay, untilTime, timeZone = '' } = fields;
  if (period === 'weekly')
    return { weekly: { from: `${fromDay} ${fromTime}`, until: `${untilDay} ${untilTime}`, timeZone } };
  const { since, until } = withInstants(fields);
  if (period === 'chosen') return { from: since, until };
  return { until: period && new Date(serverTime() + Number(period) * 3_600_000).toISOString() };
}

export function PeriodFields(): ReactNode {
  const [period, setPeriod] = useState('');
  const zones = useId();
  return (
    <>
      <Field label="How long" hint={period === 'chosen' && `Times are in ${TIME_ZONE}.`}>
        <select name="period" value={period} onChange={(event) => setPeriod(event.target.value)}>
          {Object.entries(PERIODS).map(([words, value]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      </Field>
      {period === 'chosen' && (
        <>
          <TimeField label="Starts (now, if empty)" name="since" />
          <TimeField label="Ends" name="until" required />
        </>
      )}
      {period === 'weekly' && (
        <>
          <WeekTime label="Starts" name="from" day="fri" time="16:00" />
          <WeekTime label="Ends" name="until" day="mon" time="08:00" />
          <Field label="Time zone">
            <input name="timeZone" {...REQUIRED} list={zones} defaultValue={TIME_ZONE} autoComplete="off" />
          </Field>
          <datalist id={zones}>
            {Intl.supportedValuesOf('timeZone').map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </>
      )}
    </>
  );
}

function WeekTime({ label, name, day, time }: Record<'label' | 'name' | 'day' | 'time', string>): ReactNode {
  return (
    <div className="filters">
      <Field label={`${label} on`}>
        <select name={`${name}Day`} defaultValue={day}>
          {DAYS.map((each) => (
            <option key={each} value={each.slice(0, 3).toLowerCase()}>
              {each}
            </option>
          ))}
        </select>
      </Field>
      <Field label={`${label} at`}>
        <input type="time" name={`${name}Time`} required defaultValue={time} />
      </Field>
    </div>
  );
}
