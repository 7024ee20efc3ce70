import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { navigate, pageAddress } from '../state/route.ts';
import { number } from './format.ts';

export function Link({
  to,
  ...rest
}: {
  to: string;
  class?: string;
  'aria-current'?: 'page';
  children: ComponentChildren;
}) {
  const address = pageAddress(to);
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(address);
  };
  return <a href={address} onClick={follow} {...rest} />;
}

interface ChoiceProps {
  label: string;
  value?: string;
  options: [value: string, text: string][];
  onChoose(value: string): void;
}

export function Select({ label, value = '', options, onChoose }: ChoiceProps) {
  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
      {options.map(([option, text]) => (
        <option value={option}>{text}</option>
      ))}
    </select>
  );
}

export function Segments({ label, value = '', options, onChoose }: ChoiceProps) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button type="button" aria-pressed={option === value} onClick={() => onChoose(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Pager(props: {
  label: string;
  offset: number;
  limit: number;
  total: number;
  onMove(offset: number): void;
}) {
  const { label, offset, limit, total, onMove } = props;
  if (total <= limit && offset === 0) return null;
  return (
    <nav class="pager" aria-label={label}>
      <span class="soft">
        {number(Math.min(offset + 1, total))}–{number(Math.min(offset + limit, total))} of {number(total)}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => onMove(Math.max(0, offset - limit))}>
        Previous
      </button>
      <button type="button" disabled={offset + limit >= total} onClick={() => onMove(offset + limit)}>
        Next
      </button>
    </nav>
  );
}

/** The browser's own dialog keeps the focus inside, closes on Escape, and gives the focus back. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ComponentChildren }) {
  const [dialog, heading] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

export function CloseButton({ children }: { children: string }) {
  return (
    <button type="button" onClick={({ currentTarget }) => currentTarget.closest('dialog')?.close()}>
      {children}
    </button>
  );
}
