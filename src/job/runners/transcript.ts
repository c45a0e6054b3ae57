import { closeSync, openSync, writeFileSync } from 'node:fs';

export const TRANSCRIPT_BYTES = 20 * 1024 * 1024;

export interface Transcript {
  add(stream: 'stdout' | 'stderr', line: string): void;
  close(): void;
}

/** A runner's JSON lines as they came, and any other line wrapped in JSON, up to a size. */
export function openTranscript(path: string): Transcript {
  const fd = openSync(path, 'w', 0o600);
  let room = TRANSCRIPT_BYTES;
  return {
    add(stream, line): void {
      if (room < 0) return;
      const isObject = stream === 'stdout' && line.startsWith('{"') && line.endsWith('}');
      const entry = isObject ? line : JSON.stringify({ type: stream, line });
      room -= Buffer.byteLength(entry) + 1;
      try {
        writeFileSync(fd, `${room < 0 ? '{"type":"truncated"}' : entry}\n`);
      } catch {
        // A full disk costs the transcript, not the session.
        room = -1;
      }
    },
    close: () => closeSync(fd),
  };
}
