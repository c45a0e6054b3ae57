// Acceptance criteria as people type and paste them: one a line, with a criterion's further lines indented.

const BULLET = /^(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?(?=\S)/;

export function criteriaText(criteria: string[]): string {
  return criteria.map((criterion) => criterion.replace(/\n(?=.)/g, '\n  ')).join('\n');
}

export function readCriteria(text: string): string[] {
  const lines = text.replace(/^\s*\n/, '').split(/\r\n?|\n/);
  const margin = lines[0]?.search(/\S/) ?? 0;
  const criteria: string[][] = [];
  for (const line of lines) {
    const depth = line.search(/\S/);
    if (depth >= 0 && depth <= margin) criteria.push([line.trim().replace(BULLET, '')]);
    else criteria.at(-1)?.push(line.slice(margin).replace(/^(?: {1,2}|\t)/, ''));
  }
  return criteria.map((own) => own.join('\n').trim());
}

/** A criterion that was pasted with its bullet, or a whole list of them, is stored without. */
export function withoutBullets(criteria: string[]): string[] {
  return criteria.flatMap((criterion) => (BULLET.test(criterion.trim()) ? readCriteria(criterion) : [criterion]));
}
