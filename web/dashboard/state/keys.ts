import { useEffect } from 'preact/hooks';

/** Single keys, which do nothing while a person types or a dialog is open. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).matches('input, textarea, select');
      if (isTyping || event.ctrlKey || event.metaKey || event.altKey || document.querySelector('dialog[open]')) return;
      if (!actions[event.key]) return;
      event.preventDefault();
      actions[event.key]?.();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  });
}

function stepThroughRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>('a.row')];
  rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}

export const ROW_KEYS = { j: () => stepThroughRows(1), k: () => stepThroughRows(-1) };
