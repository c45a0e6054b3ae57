/** A longer gap between two readings means that the machine slept. */
const LONGEST_GAP_MS = 5000;

/** Milliseconds spent awake since the start, so that a laptop's night is neither a deadline passed nor a stall. */
export function startAwakeClock(): { now(): number; stop(): void } {
  let awake = 0;
  let last = performance.now();
  const now = (): number => {
    const time = performance.now();
    awake += Math.min(time - last, LONGEST_GAP_MS);
    last = time;
    return awake;
  };
  const timer = setInterval(now, 1000).unref();
  return { now, stop: (): void => clearInterval(timer) };
}
