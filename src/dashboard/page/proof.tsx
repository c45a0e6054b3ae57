// What a task has to show for itself: its Verify commands, and its attached files.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AttachedFile } from '../../commands/board/attachment.ts';
import { isSubmittedFile } from '../../task/attachments.ts';
import type { Task } from '../../task/task.ts';
import { describeResult, type VerifyResult, verifyResults } from '../../task/verify.ts';
import { get, withQuery } from './api.ts';
import { Panel } from './parts.tsx';

/** A path names its content, so it is fetched once. */
export function Attached({ id, agent, path }: { id: string; agent: string; path: string }): VNode {
  const [file, setFile] = useState<AttachedFile | Error | null>(null);
  useEffect(() => {
    get<AttachedFile>(withQuery(`/tasks/${id}/attachment`, { path })).then(setFile, setFile);
  }, [id, path]);
  if (file === null || file instanceof Error) return <p class="muted">{file ? `${path}: ${file.message}` : path}</p>;
  const url = `data:${file.type};base64,${file.base64}`;
  return (
    <figure class="attached">
      {file.type.startsWith('image/') && <img src={url} alt={file.name} />}
      {file.type.startsWith('video/') && <video src={url} controls muted />}
      <figcaption>
        <a href={url} download={file.name}>
          {file.name}
        </a>
        {isSubmittedFile(path) && `, from ${agent}`}
      </figcaption>
    </figure>
  );
}

export function VerifyList({ results }: { results: VerifyResult[] }): VNode {
  return (
    <ul>
      {results.map((result) => (
        <li key={result.command} class={result.before === 'failed' ? 'verify proven' : 'verify'}>
          <code>{result.command}</code>
          {describeResult({ ...result, command: '' })}
        </li>
      ))}
    </ul>
  );
}

export function Proof({ task }: { task: Task }): VNode {
  return (
    <>
      {task.verify.length > 0 && (
        <Panel title="Verify">
          <VerifyList results={verifyResults(task)} />
        </Panel>
      )}
      {task.attachments.length > 0 && (
        <Panel title="Attached files">
          {task.attachments.map((path) => (
            <Attached key={path} id={task.id} agent={task.agent} path={path} />
          ))}
        </Panel>
      )}
    </>
  );
}
