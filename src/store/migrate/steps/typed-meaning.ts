// Format 1 read a time with no zone as UTC, and saw a finished mark only at the ends of a title.
import { archiveFolder, queuePath } from '../../files/layout.ts';
import { loadQueueFormat } from '../../files/queue-files.ts';
import type { Step } from '../step.ts';

export const typedMeaning: Step = {
  what: 'Times with no zone say UTC, and titles that could be read as finished are marked as typed',
  async edit({ files, queues }): Promise<void> {
    for (const agent of files.list('queues').filter((name) => !name.startsWith('.'))) {
      const archives = files.list(archiveFolder(agent)).filter((name) => /^[^.].*\.md$/.test(name));
      for (const path of [queuePath(agent), ...archives.map((name) => `${archiveFolder(agent)}/${name}`)]) {
        const { zoneless, unusable, unnumbered } = (await queues.parseOnce({ agent, path })).queue;
        if (zoneless.length + unusable.length + unnumbered === 0 || !files.isWritable(path)) continue;
        const text = files.read(path) ?? '';
        const kept = (await loadQueueFormat()).keepMeaning(text);
        if (kept !== text) files.write(path, kept);
      }
    }
  },
};
