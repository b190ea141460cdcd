import type { ReactNode } from 'react';
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { useLocation } from 'wouter';
import type { Stats, StatsGroup } from '../../client/index.js';
import { Card } from '../ui/page.js';
import { type Part, samplesAddress } from './selection.js';
import { CHARTS, type ChartSpec, type Series, ticksUpTo, UNITS } from './series.js';

const DAY = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
const LABEL = { fill: 'var(--muted)' };
const dayOf = (date: string): string => DAY.format(new Date(date));
const colourOf = ({ colour }: Series): string => `var(--chart-${colour})`;
/** The second line of a chart differs by more than its colour. */
const dashesOf = (index: number): string | undefined => (index > 0 ? '5 4' : undefined);

interface Props {
  readonly stats: Stats;
  readonly whole: Part;
}

export default function Charts({ stats, whole }: Props): ReactNode {
  return (
    <>
      <div className="charts">
        {CHARTS.map((spec) => (
          <Chart key={spec.title} spec={spec} stats={stats} whole={whole} />
        ))}
      </div>
      <p className="muted small">
        Weeks begin on Monday in {stats.timeZone}. The first and the last count only their part of the period.
        The breakdown by week has these figures as a table.
      </p>
    </>
  );
}

function Chart({ spec, stats: { groups }, whole }: Props & { spec: ChartSpec }): ReactNode {
  const { title, shape, unit } = spec;
  const [, navigate] = useLocation();
  const isLines = shape === 'lines';
  const series = spec.series.filter(({ value }) =>
    groups.some((week) => (isLines ? value(week) !== null : value(week))),
  );
  if (series.length === 0)
    return (
      <Card title={title}>
        <p className="blank">None in this period.</p>
      </Card>
    );

  const heights = groups.flatMap((week) => {
    const values = series.map(({ value }) => value(week) ?? 0);
    return isLines ? values : values.reduce((sum, value) => sum + value);
  });
  const ticks = ticksUpTo(Math.max(...heights), unit);
  const { format } = UNITS[unit];
  const open = (week: StatsGroup | undefined, { measure }: Series): void => {
    if (week) navigate(samplesAddress({ ...whole, since: week.since, until: week.until }, [measure]));
  };
  return (
    <Card title={title} actions={<Legend series={series} shape={shape} />}>
      <ComposedChart
        responsive
        className="weekly-chart"
        data={groups}
        aria-label={`${title}. Use the arrow keys to read each week.`}
        margin={{ top: 16, right: 24, bottom: 4, left: 8 }}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          tick={LABEL}
          dataKey="name"
          tickFormatter={dayOf}
          tickLine={false}
          minTickGap={20}
          stroke="var(--line-strong)"
        />
        <YAxis
          tick={LABEL}
          width="auto"
          ticks={ticks}
          domain={[0, ticks.at(-1)!]}
          tickFormatter={format}
          tickLine={false}
          axisLine={false}
        />
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--line-strong)' }}
          content={({ label }) => (
            <WeekFacts week={groups.find(({ name }) => name === label)} series={series} format={format} />
          )}
        />
        {series.map((each, index) =>
          isLines ? (
            <Line
              key={each.name}
              name={each.name}
              dataKey={each.value}
              stroke={colourOf(each)}
              strokeWidth={2}
              strokeDasharray={dashesOf(index)}
              dot={{ r: 2.5, fill: colourOf(each), strokeWidth: 0 }}
              activeDot={({ cx, cy, index: week }) => (
                <circle
                  className="point"
                  cx={cx}
                  cy={cy}
                  r={5}
                  fill={colourOf(each)}
                  onClick={() => open(groups[week], each)}
                />
              )}
              isAnimationActive={false}
            />
          ) : (
            <Bar
              key={each.name}
              name={each.name}
              dataKey={each.value}
              stackId="week"
              fill={colourOf(each)}
              stroke="var(--surface)"
              maxBarSize={36}
              onClick={(bar) => open(bar.payload as StatsGroup, each)}
              isAnimationActive={false}
            />
          ),
        )}
      </ComposedChart>
    </Card>
  );
}

function Swatch({
  series,
  dashes,
  isLine,
}: {
  series: Series;
  dashes?: string;
  isLine?: boolean;
}): ReactNode {
  return (
    <svg viewBox="0 0 15 15" aria-hidden>
      {isLine ? (
        <path d="M0 7.5h15" stroke={colourOf(series)} strokeWidth={2} strokeDasharray={dashes} />
      ) : (
        <rect x={2.5} y={2.5} width={10} height={10} rx={2} fill={colourOf(series)} />
      )}
    </svg>
  );
}

function Legend({ series, shape }: Pick<ChartSpec, 'series' | 'shape'>): ReactNode {
  return (
    <ul className="series muted small">
      {series.map((each, index) => (
        <li key={each.name}>
          <Swatch series={each} isLine={shape === 'lines'} dashes={dashesOf(index)} /> {each.name}
        </li>
      ))}
    </ul>
  );
}

interface WeekFactsProps {
  readonly week: StatsGroup | undefined;
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
}

function WeekFacts({ week, series, format }: WeekFactsProps): ReactNode {
  if (!week) return null;
  return (
    <div className="card week-facts" role="status">
      <strong>Week of {dayOf(week.name)}</strong>
      {series.map((each) => {
        const value = each.value(week);
        return (
          <p key={each.name}>
            <Swatch series={each} /> <span className="grow">{each.name}</span>{' '}
            {value === null ? '–' : format(value)}
          </p>
        );
      })}
    </div>
  );
}
