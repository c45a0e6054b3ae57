import { type Signal, signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../task/problem.ts';
import { request } from '../api.ts';
import { refresh } from '../live.ts';
import { Trouble } from '../parts.tsx';
import { taskLink } from '../place.ts';
import { type Action, type Answer, type Field, inFormWords, unanswered, type Values } from './action.ts';
import { withFiles } from './with-files.ts';

export const openAction: Signal<Action | null> = signal<Action | null>(null);

export function ActionButton({ action, look }: { action: Action; look?: 'primary' | 'quiet' }): VNode {
  const open = (): void => {
    openAction.value = action;
  };
  return (
    <button type="button" class={look} title={action.title} onClick={open}>
      {action.opener ?? action.verb}
    </button>
  );
}

function Control({ name, kind = 'text', options, value = '', required }: Field): VNode {
  const common = { id: `field-${name}`, name, required };
  const lines = Math.min(10, value.split('\n').length + 1);
  if (kind === 'long') return <textarea {...common} rows={Math.max(3, lines)} defaultValue={value} />;
  if (kind === 'flag') return <input {...common} type="checkbox" />;
  if (kind === 'files') return <input {...common} type="file" multiple />;
  if (kind === 'number') return <input {...common} type="number" min={0} defaultValue={value} />;
  if (kind === 'dollars') return <input {...common} type="number" min={0.01} step="any" defaultValue={value} />;
  if (options === undefined) return <input {...common} autocomplete="off" defaultValue={value} />;
  return (
    <select {...common}>
      {options.map((option) => (
        <option key={option} ref={(element) => void element?.toggleAttribute('selected', option === value)}>
          {option}
        </option>
      ))}
    </select>
  );
}

function valuesOf(form: HTMLFormElement | null): Values {
  const entries = [...new FormData(form ?? undefined)].map(([name, value]): [string, string] => [
    name,
    value instanceof File ? value.name : value,
  ]);
  return Object.fromEntries(entries.filter(([, text]) => text.trim() !== ''));
}

type Stage =
  | { at: 'typing'; error?: string }
  | { at: 'leaving' }
  /** What was sent cannot be called back, so the dialog stays until the answer is in. */
  | { at: 'sending' }
  | { at: 'done'; outcome: string };

export function ActionDialog({ action }: { action: Action }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const form = useRef<HTMLFormElement>(null);
  const [stage, setStage] = useState<Stage>({ at: 'typing' });
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();

  async function send(): Promise<void> {
    const values = valuesOf(form.current);
    const error = unanswered(action.fields, values);
    if (error !== null) return setStage({ at: 'typing', error });
    const body = action.body ? action.body(values) : values;
    if (body === null) return close();
    setStage({ at: 'sending' });
    try {
      const whole = await withFiles(body, form.current);
      const [answer, warnings] = await request<Answer>(action.method ?? 'POST', action.path, whole);
      refresh();
      const next = action.leadsTo?.(answer);
      if (next) location.hash = taskLink(next);
      const outcome = [action.outcome?.(answer) ?? [], warnings].flat().join('\n\n');
      return outcome === '' ? close() : setStage({ at: 'done', outcome });
    } catch (error) {
      return setStage({ at: 'typing', error: inFormWords(messageOf(error), action.fields) });
    }
  }

  function leave(event: Event): void {
    event.preventDefault();
    const values = valuesOf(form.current);
    const hasTyped = action.fields.some(
      ({ name, kind, options, value = '' }) => !options && kind !== 'flag' && (values[name] ?? '') !== value,
    );
    if (stage.at === 'leaving') setStage({ at: 'typing' });
    else if (stage.at === 'typing' && hasTyped) setStage({ at: 'leaving' });
    else if (stage.at !== 'sending') close();
  }

  const isBusy = stage.at === 'sending';
  return (
    <dialog
      ref={dialog}
      aria-labelledby="action-title"
      onCancel={leave}
      // A browser lets only the first Escape be refused as a `cancel`.
      onKeyDown={(event) => event.key === 'Escape' && leave(event)}
      onClose={() => {
        openAction.value = null;
      }}
    >
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          if (stage.at === 'done') close();
          else if (stage.at === 'leaving') setStage({ at: 'typing' });
          else if (!isBusy) void send();
        }}
      >
        <h2 id="action-title">{action.title}</h2>
        {stage.at !== 'done' && action.about && <p class="muted">{action.about}</p>}
        {(stage.at === 'done' ? [] : action.fields).map((field) => (
          <div key={field.name} class={`field ${field.kind ?? 'text'}`}>
            <label for={`field-${field.name}`}>
              {field.label} {field.hint && <span class="muted">{field.hint}</span>}
            </label>
            <Control {...field} />
          </div>
        ))}
        {stage.at === 'done' && <output>{stage.outcome}</output>}
        <footer>
          <Trouble text={stage.at === 'typing' ? (stage.error ?? null) : null} />
          {stage.at === 'leaving' && <p role="alert">Discard what you typed?</p>}
          {stage.at !== 'done' && (
            <button type="button" aria-disabled={isBusy} onClick={stage.at === 'leaving' ? close : leave}>
              {stage.at === 'leaving' ? 'Discard' : 'Close'}
            </button>
          )}
          <button type="submit" class="primary" aria-disabled={isBusy} formNoValidate={stage.at === 'leaving'}>
            {{ typing: action.verb, leaving: 'Keep it', sending: 'Saving…', done: 'Close' }[stage.at]}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
