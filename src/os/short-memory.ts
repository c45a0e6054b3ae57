/** Long enough for the steps of a job to share an answer, and short enough that no process lives on old news. */
const KEPT_MS: number = 30_000;

/** For answers that cost a process. A failure is never kept. */
export function shortMemory<T>(
  isWorthKeeping: (answer: Awaited<T>) => boolean = () => true,
): (question: unknown[], ask: () => T) => T {
  const answers = new Map<string, T>();
  return (question, ask) => {
    const key = JSON.stringify(question);
    const known = answers.get(key);
    if (known !== undefined) return known;
    const answer = ask();
    const forget = (): boolean => answers.delete(key);
    answers.set(key, answer);
    setTimeout(forget, KEPT_MS).unref();
    Promise.resolve(answer).then((given) => isWorthKeeping(given) || forget(), forget);
    return answer;
  };
}
