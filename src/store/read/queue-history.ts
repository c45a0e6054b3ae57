// The committed versions of a queue, and what the latest of them come to.

import { randomUUID } from 'node:crypto';
import type { Surroundings } from '../../format/queue/merge/merge-live.ts';
import type { Verdict } from '../../format/queue/merge/weigh-save.ts';
import { git, tryGit } from '../../os/git.ts';
import { hashOf } from '../files/cache.ts';
import { loadQueueFormat } from '../files/queue-files.ts';
import { CHANGE_TRAILER, HAND_EDIT } from '../git/trailers.ts';

/** On the commit of a save: the fingerprint of each queue in it that needed no merge. */
export const ACCEPTED_TRAILER: string = 'Accepted';
export const BY_HAND: string = 'edited by hand';

export const fingerprint = (text: string): string => hashOf(text.replaceAll('\r', '')).slice(0, 12);

/** People's commits in a row that are weighed. Further back, the queue is taken as it was. */
const MOST_SAVES = 50;

interface Version {
  /** The blob and its path, as `cat-file` takes them. Null where the file was deleted. */
  blob: string | null;
  /** `git` is a merge or a revert, which is made from the latest version and not from an editor's copy. */
  by: 'command' | 'git' | 'save' | 'person';
  accepted: string;
}

function readVersion(entry: string): Version {
  const [parents = '', subject = '', trailers = '', raw = ''] = entry.split('\x02');
  const [, id = '0', path] = /^:\S+ \S+ \S+ (\S+) \S+\t(.*)$/m.exec(raw) ?? [];
  const signs: [Version['by'], boolean][] = [
    ['command', /^Actor: /m.test(trailers)],
    ['git', parents.includes(' ') || subject.startsWith('Revert "')],
    ['save', trailers.includes(`${CHANGE_TRAILER}: ${HAND_EDIT}`) || trailers.includes(`${ACCEPTED_TRAILER}: `)],
  ];
  const by = signs.find(([, shown]) => shown)?.[0] ?? 'person';
  return { blob: /^0+$/.test(id) ? null : `${id} ${path}`, by, accepted: trailers };
}

export class QueueHistory {
  private readonly root: string;
  private readonly commit: string;
  private readonly path: string;
  private versions: Version[] = [];
  private asked = 0;
  private readonly texts: Map<string | null, string> = new Map([[null, '']]);

  constructor(root: string, commit: string, path: string) {
    [this.root, this.commit, this.path] = [root, commit, path];
  }

  private async list(count: number): Promise<Version[]> {
    if (count > this.asked && this.versions.length === this.asked) {
      const format = `--format=%x01%P%x02%s%x02%(trailers:key=Actor,key=${CHANGE_TRAILER},key=${ACCEPTED_TRAILER})%x02`;
      const raw = ['--raw', '--root', '--no-abbrev', '--no-renames', '--diff-merges=first-parent'];
      const log = ['log', `-${count}`, format, ...raw, this.commit];
      // A repository with no commit yet has no versions.
      const { stdout } = await tryGit(this.root, ['-c', 'core.quotePath=false', ...log, '--', this.path]);
      this.versions = stdout.split('\x01').slice(1).map(readVersion);
      this.asked = count;
    }
    return this.versions.slice(0, count);
  }

  /** Newest first, as a checkout would write them. */
  async read(from: number, count: number): Promise<string[]> {
    const blobs = count === 0 ? [] : (await this.list(from + count)).slice(from).map(({ blob }) => blob);
    const unread = [...new Set(blobs)].filter((blob) => !this.texts.has(blob));
    if (unread.length > 0) {
      const mark = randomUUID();
      const input = `${unread.join('\n')}\n`;
      const printed = await git(this.root, ['cat-file', '--filters', `--batch=${mark}`], { input });
      const texts = `\n${printed}`.split(`\n${mark}\n`).slice(1);
      for (const [at, blob] of unread.entries()) this.texts.set(blob, texts[at] ?? '');
    }
    return blobs.map((blob) => this.texts.get(blob) ?? '');
  }

  /** The place of the newest version that is known not to be an old copy. */
  async lastTrusted(): Promise<number> {
    if ((await this.list(1))[0]?.by === 'command') return 0;
    const versions = await this.list(MOST_SAVES);
    for (const [at, { by, accepted }] of versions.entries()) {
      if (by === 'command' || by === 'git') return at;
      if (by === 'save' && accepted.includes(fingerprint((await this.read(at, 1))[0] ?? ''))) return at;
    }
    // crewtab has had no part in it, so what the person last committed stands.
    const own = versions.findIndex(({ by }) => by === 'person');
    return own < 0 ? versions.length : own;
  }

  /** What the queue comes to: each save since the last trusted version is weighed in turn, `onDisk` last. */
  async weigh(onDisk: string, around: Surroundings): Promise<Verdict> {
    const trusted = await this.lastTrusted();
    const texts = await this.read(0, trusted + 1);
    const styled = (text: string): string => text.replace(/\r?\n/g, onDisk.includes('\r\n') ? '\r\n' : '\n');
    const uncommitted = fingerprint(onDisk) !== fingerprint(texts[0] ?? '');
    let verdict: Verdict = { text: onDisk, told: [], distrust: null };
    if (trusted === 0 && !uncommitted) return verdict;

    const { weighSave } = await loadQueueFormat();
    const versions = await this.list(trusted + 6);
    verdict.text = styled(texts[trusted] ?? '');
    for (let at = trusted - 1; at >= (uncommitted ? -1 : 0); at--) {
      const text = at === (uncommitted ? -1 : 0) ? onDisk : styled(texts[at] ?? '');
      const from = at + (fingerprint(verdict.text) === fingerprint(texts[at + 1] ?? '') ? 2 : 1);
      const others = versions.slice(at + 1).findIndex(({ by }) => by !== 'command');
      const next = await weighSave(
        {
          text,
          truth: verdict.text,
          committed: versions[at]?.by === 'person',
          byCommands: others < 0 ? versions.length : others,
          earlier: async (count) => (await this.read(from, count)).map(styled),
        },
        around,
      );
      const keptInReview = (verdict.keptInReview ?? 0) + (next.keptInReview ?? 0);
      verdict = { ...next, told: [...verdict.told, ...next.told], keptInReview };
    }
    return verdict;
  }
}
