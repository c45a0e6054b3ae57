import * as z from 'zod/mini';

/** One of the spans of time over which a subscription limits its use, as a runner last reported it. */
export const usageWindow = z.object({
  minutes: z.number().check(z.positive()),
  percent: z.number().check(z.nonnegative()),
  resetsAt: z.number(),
});
export type UsageWindow = z.infer<typeof usageWindow>;

export interface RunnerWindow extends UsageWindow {
  runner: string;
}

/** As in `5-hour` or `7-day`. */
export function windowName({ minutes }: UsageWindow): string {
  if (minutes % 1440 === 0) return `${minutes / 1440}-day`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}
