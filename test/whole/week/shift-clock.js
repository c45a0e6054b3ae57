/** A Date that runs `offset` milliseconds away from the real one. */
export function shiftedDate(RealDate, offset) {
  const now = () => RealDate.now() + offset;
  return new Proxy(RealDate, {
    construct: (_, args, target) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], target),
    get: (_, key) => (key === 'now' ? now : RealDate[key]),
  });
}

export function gitDates() {
  const date = new Date().toISOString();
  return { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
}
