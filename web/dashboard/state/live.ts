import { useEffect, useState } from 'preact/hooks';
import { apiAddress } from './api.ts';

export interface Live {
  /** Grows whenever the project's runs change. */
  revision: number;
  isConnected: boolean;
}

export function useLive(): Live {
  const [live, setLive] = useState({ revision: 0, isConnected: true });
  const address = apiAddress('/events');
  useEffect(() => {
    let source: EventSource | undefined;
    // A browser allows six connections to a host, so tabs that nobody looks at give theirs up.
    const follow = () => {
      source?.close();
      if (document.hidden) return;
      source = new EventSource(address);
      source.addEventListener('change', () =>
        setLive(({ revision }) => ({ revision: revision + 1, isConnected: true })),
      );
      source.addEventListener('error', () => setLive((last) => ({ ...last, isConnected: false })));
    };
    follow();
    document.addEventListener('visibilitychange', follow);
    return () => {
      source?.close();
      document.removeEventListener('visibilitychange', follow);
    };
  }, [address]);
  return live;
}
