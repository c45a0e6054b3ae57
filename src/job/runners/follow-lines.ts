import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Follows a file that a CLI is writing. Each call gives `take` the lines added since the last, cut to `longest`. */
export function followLines(longest: number, take: (line: string) => void): (path: string) => void {
  const buffer = Buffer.alloc(65_536);
  const decoder = new StringDecoder();
  let position = 0;
  let partial = '';
  return (path) => {
    if (!existsSync(path)) return;
    const fd = openSync(path, 'r');
    const readOn = (): number => readSync(fd, buffer, 0, buffer.length, position);
    try {
      for (let size = readOn(); size > 0; size = readOn()) {
        position += size;
        const lines = (partial + decoder.write(buffer.subarray(0, size))).split('\n');
        partial = (lines.pop() ?? '').slice(0, longest);
        for (const line of lines) take(line);
      }
    } finally {
      closeSync(fd);
    }
  };
}
