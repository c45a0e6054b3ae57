// Bytes of any size. The reader asks for each piece, so that Redis never holds more than one.
import { READ } from './methods.ts';
import type { Peer } from './peer.ts';

const PIECE_BYTES: number = 2 ** 20;

export interface Parcels {
  /** Nothing is opened until the other end reads it. */
  offer(open: () => AsyncIterable<Buffer>): number;
  read(parcel: number): AsyncIterable<Buffer>;
}

export function openParcels(peer: Peer): Parcels {
  const offered = new Map<number, AsyncGenerator<Buffer>>();
  let count = 0;

  peer.answer(READ, async (parcel) => {
    const source = offered.get(parcel);
    if (source === undefined) throw new Error('That was not offered');
    const chunks: Buffer[] = [];
    for (let size = 0; size < PIECE_BYTES && offered.has(parcel); ) {
      const next = await source.next();
      if (next.done) offered.delete(parcel);
      else {
        chunks.push(next.value);
        size += next.value.length;
      }
    }
    return { piece: Buffer.concat(chunks).toString('base64'), more: offered.has(parcel) };
  });
  peer.over.addEventListener('abort', () => {
    for (const source of offered.values()) source.return(null).catch(() => {});
  });

  async function* lazily(open: () => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    yield* open();
  }

  return {
    offer(open): number {
      offered.set(++count, lazily(open));
      return count;
    },
    async *read(parcel): AsyncGenerator<Buffer> {
      for (let isLast = false; !isLast; ) {
        const { piece, more } = await peer.ask(READ, parcel);
        isLast = !more;
        yield Buffer.from(piece, 'base64');
      }
    },
  };
}
