import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { Table } from './parts.tsx';
import { dayName } from './words.ts';

export interface Series {
  label: string;
  colour: string;
  values: (number | null)[];
  /** Each value in words. Empty where there is none. */
  texts: string[];
}

interface Props {
  periods: string[];
  series: Series[];
  /** Bars are stacked. */
  shape: 'bars' | 'line';
  /** The axis has no finer steps than this, and reaches at least four of them. */
  step: number;
  format(value: number): string;
}

const HEIGHT: number = 190;
const FONT: string = '11px Inter, system-ui, sans-serif';

// A canvas does not follow the style sheet, so it is drawn again when the scheme changes.
const dark = matchMedia('(prefers-color-scheme: dark)');
const isDark = signal(dark.matches);
dark.addEventListener('change', () => {
  isDark.value = dark.matches;
});

function draw(box: HTMLElement, { periods, series, shape, step, format }: Props): uPlot {
  const { color: text, outlineColor: line } = getComputedStyle(box);
  const dateAt = (at: number): string => (periods[at] ? dayName(periods[at]) : '');
  // Each bar reaches to the sum of itself and those after it, which are then drawn over it.
  const heights = series.map(({ values }, from) =>
    shape === 'line'
      ? values
      : values.map((_, at) => series.slice(from).reduce((sum, other) => sum + (other.values[at] ?? 0), 0)),
  );
  const axis = { stroke: text, font: FONT, ticks: { show: false } };
  const looks = series.map(
    ({ label, colour, texts }): uPlot.Series => ({
      label,
      stroke: colour,
      value: (_plot, _height, _series, at) => texts[at ?? -1] ?? '',
      ...(shape === 'line'
        ? { width: 2, spanGaps: true, points: { show: true, size: 5, fill: colour } }
        : { width: 0, fill: colour, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.7, 36] }) }),
    }),
  );
  const steps = [0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    legend: { markers: { width: 0, fill: (_, index) => series[index - 1]?.colour ?? '' } },
    scales: {
      x: { time: false, range: [-0.6, periods.length - 0.4] },
      y: { range: (_plot, _least, most) => [0, Math.max((most ?? 0) * 1.08, step * 4)] },
    },
    axes: [
      { ...axis, size: 26, space: 84, incrs: steps, grid: { show: false }, values: (_, ticks) => ticks.map(dateAt) },
      {
        ...axis,
        size: 52,
        incrs: steps.map((size) => size * step),
        grid: { stroke: line, width: 1 },
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [{ label: ' ', value: (_plot, _value, _series, at) => (at === null ? '' : dateAt(at)) }, ...looks],
  };
  return new uPlot(options, [periods.map((_, at) => at), ...heights], box);
}

export function Chart(props: Props): VNode {
  const box = useRef<HTMLDivElement>(null);
  const drawn = JSON.stringify([props.periods, props.series, isDark.value]);
  useEffect(() => {
    const element = box.current;
    if (element === null) return undefined;
    const plot = draw(element, props);
    const resizing = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [drawn]);
  const { periods, series } = props;
  const rows = periods
    .map((period, at) => [dayName(period), ...series.map(({ texts }) => texts[at])])
    .filter(([, ...texts]) => texts.some(Boolean));
  return (
    <>
      <div ref={box} class="chart" />
      <details class="as-table">
        <summary>As a table</summary>
        <Table heads={['Day', ...series.map(({ label }) => label)]} rows={rows.reverse()} />
      </details>
    </>
  );
}
