// How much one task may add to a repository. Git keeps it for good, and every clone pays for it.

const MB: number = 2 ** 20;

const MOST_NEW_FILES: number = 1000;
export const LARGEST_FILE: number = 5 * MB;
export const MOST_BYTES: number = 50 * MB;

export interface AddedFile {
  path: string;
  /** What it adds to the repository's size. */
  bytes: number;
  isNew: boolean;
}

export interface Excess {
  /** One line, which names the limit. */
  headline: string;
  detail: string;
}

const megabytes = (bytes: number): string => `${Math.ceil((10 * bytes) / MB) / 10} MB`;

/** The folders that weigh most, since one of them is usually there by mistake. */
function heaviest(files: AddedFile[], weigh: (file: AddedFile) => number, show: (sum: number) => string): string {
  const sums = new Map<string, number>();
  for (const file of files) {
    const top = file.path.replace(/\/.*/s, '/');
    sums.set(top, (sums.get(top) ?? 0) + weigh(file));
  }
  const sorted = [...sums].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return sorted.map(([top, sum]) => `${top} (${show(sum)})`).join(', ');
}

/** Null if the files are within the limits. */
export function excessOf(files: AddedFile[]): Excess | null {
  const detail = 'Delete what was installed, built or downloaded, or name it in a .gitignore.';
  const fresh = files.filter(({ isNew }) => isNew);
  if (fresh.length > MOST_NEW_FILES) {
    const where = heaviest(fresh, () => 1, String);
    return { headline: `It adds ${fresh.length} files, and the limit is ${MOST_NEW_FILES}: ${where}`, detail };
  }
  const large = files
    .filter(({ bytes }) => bytes > LARGEST_FILE)
    .map(({ path, bytes }) => `${path} (${megabytes(bytes)})`);
  if (large.length > 0) {
    return { headline: `It adds a file over ${megabytes(LARGEST_FILE)}: ${large.slice(0, 5).join(', ')}`, detail };
  }
  const total = files.reduce((sum, { bytes }) => sum + bytes, 0);
  if (total <= MOST_BYTES) return null;
  const where = heaviest(files, ({ bytes }) => bytes, megabytes);
  return { headline: `It adds ${megabytes(total)}, and the limit is ${megabytes(MOST_BYTES)}: ${where}`, detail };
}
