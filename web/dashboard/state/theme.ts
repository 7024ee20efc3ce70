import { createContext } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** Empty where the system's is followed. */
export const Theme = createContext('');

export function useThemeChoice(): [string, (theme: string) => void] {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? '');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return [theme, setTheme];
}
