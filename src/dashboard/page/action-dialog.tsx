import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../task/problem.ts';
import { type Action, type Field, openAction } from './actions.ts';
import { request } from './api.ts';
import { refresh } from './live.ts';
import { Trouble } from './parts.tsx';

interface ButtonProps {
  action: Action;
  look?: 'primary' | 'quiet';
}

export function ActionButton({ action, look }: ButtonProps): VNode {
  const label = action.verb === 'Save' ? 'Edit' : action.verb;
  return (
    <button
      type="button"
      class={look}
      title={action.title}
      onClick={() => {
        openAction.value = action;
      }}
    >
      {label}
    </button>
  );
}

function Control({ name, kind = 'text', options, value = '', required }: Field): VNode {
  const common = { id: `field-${name}`, name, required };
  if (kind === 'long') return <textarea {...common} rows={3} defaultValue={value} />;
  if (kind === 'flag') return <input {...common} type="checkbox" />;
  if (kind === 'number') return <input {...common} type="number" min={0} defaultValue={value} />;
  if (options === undefined) return <input {...common} autocomplete="off" defaultValue={value} />;
  return (
    <select {...common}>
      {options.map((option) => (
        <option key={option}>{option}</option>
      ))}
    </select>
  );
}

export function ActionDialog({ action }: { action: Action }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<{ isBusy: boolean; error: string | null }>({ isBusy: false, error: null });
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function send(form: HTMLFormElement): Promise<void> {
    const typed = [...new FormData(form)].flatMap(([name, value]) => (String(value).trim() ? [[name, value]] : []));
    const values = Object.fromEntries(typed);
    setState({ isBusy: true, error: null });
    try {
      await request(action.method ?? 'POST', action.path, action.body?.(values) ?? values);
      refresh();
      dialog.current?.close();
    } catch (error) {
      setState({ isBusy: false, error: messageOf(error) });
    }
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby="action-title"
      onClose={() => {
        openAction.value = null;
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!state.isBusy) void send(event.currentTarget);
        }}
      >
        <h2 id="action-title">{action.title}</h2>
        {action.about && <p class="muted">{action.about}</p>}
        {action.fields.map((field) => (
          <div key={field.name} class={`field ${field.kind ?? 'text'}`}>
            <label for={`field-${field.name}`}>
              {field.label} {field.hint && <span class="muted">{field.hint}</span>}
            </label>
            <Control {...field} />
          </div>
        ))}
        <Trouble text={state.error} />
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button type="submit" class="primary" aria-disabled={state.isBusy}>
            {action.verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
