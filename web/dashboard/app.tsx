import { useEffect, useRef, useState } from 'preact/hooks';
import type { DashboardSession } from '../../src/http/dashboard.ts';
import { HealthPage } from './health/page.tsx';
import { InsightsPage } from './insights.tsx';
import { Empty, PageHead } from './parts/layout.tsx';
import { Trouble } from './parts/text.tsx';
import { Brand, Rail } from './rail.tsx';
import { RunPage } from './run/page.tsx';
import { RunsPage } from './runs/page.tsx';
import { SettingsPage } from './settings.tsx';
import { SprintsPage } from './sprints/list.tsx';
import { SprintPage } from './sprints/page.tsx';
import { useLive } from './state/live.ts';
import { useResource, useTicks } from './state/resource.ts';
import { param, setParams, useRoute } from './state/route.ts';
import { Theme, useThemeChoice } from './state/theme.ts';

/** How often "3 min ago" is brought up to date, and a server is asked for its projects. */
const AGING_MS = 30_000;
/** With no project there is no stream of events to tell of the first. */
const FIRST_PROJECT_MS = 1000;

function Page({ path, local, revision }: { path: string; local: boolean; revision: number }) {
  const [, section, id] = path.split('/');
  if (section === 'runs' && id) return <RunPage id={id} revision={revision} access={local ? 'local' : 'server'} />;
  if (section === 'insights') return <InsightsPage revision={revision} />;
  if (section === 'sprints')
    return id ? <SprintPage id={id} revision={revision} /> : <SprintsPage revision={revision} />;
  if (section === 'health' && local) return <HealthPage />;
  if (section === 'settings' && local) return <SettingsPage />;
  return <RunsPage revision={revision} mayLaunch={local} />;
}

function Workspace({
  session,
  path,
  onTheme,
}: {
  session: DashboardSession;
  path: string;
  onTheme(theme: string): void;
}) {
  const { revision, isConnected } = useLive();
  const main = useRef<HTMLElement>(null);
  const firstPath = useRef<string | undefined>(path);
  useEffect(() => {
    if (path === firstPath.current) return;
    firstPath.current = undefined;
    main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div class="workspace">
      <Rail session={session} path={path} isConnected={isConnected} onTheme={onTheme} />
      <main id="main" ref={main} tabIndex={-1}>
        <Page key={`${param('project')}${path}`} path={path} local={session.local} revision={revision} />
      </main>
    </div>
  );
}

/** Without the token: the one run that a result's link opens, or the way in. */
function Outside({ path }: { path: string }) {
  const id = /^\/runs\/([^/]+)$/.exec(path)?.[1];
  if (id && param('key')) return <RunPage id={id} revision={0} access="link" />;
  return (
    <>
      <PageHead title="Locked" about="This dashboard needs its token." />
      <Empty icon="lock" title="Open the address that was printed at the start">
        <p>
          <code>looksee ui</code> prints an address that ends in <code>?token=…</code>, with a new token each time. For
          a team's server, add <code>?token=</code> and the server's token to this address.
        </p>
      </Empty>
    </>
  );
}

export function App() {
  const path = useRoute();
  const [theme, setTheme] = useThemeChoice();
  const [isEmpty, setEmpty] = useState(false);
  const ticks = useTicks(isEmpty ? FIRST_PROJECT_MS : AGING_MS);
  const { data: session, problem } = useResource<DashboardSession>('/api/session', ticks);
  useEffect(() => {
    setEmpty(session?.projects.length === 0);
    // Which project is a server's first changes as others arrive.
    if (session && !session.local && !param('project')) setParams({ project: session.projects[0]?.id });
  }, [session]);
  const isOutside = problem?.status === 401;
  return (
    <Theme.Provider value={theme}>
      {session?.projects.length && !isOutside ? (
        <Workspace session={session} path={path} onTheme={setTheme} />
      ) : (
        (session || problem) && (
          <div class="alone">
            <header>
              <Brand />
            </header>
            <main>
              {isOutside ? (
                <Outside path={path} />
              ) : (
                <>
                  <PageHead title="Runs" about="Every request, with its captures and its verdict." />
                  <Trouble problem={problem} />
                  <Empty icon="runs" title="No project has sent a request yet">
                    <p>
                      Run <code>looksee verify --server</code> in a project, and it appears here.
                    </p>
                  </Empty>
                </>
              )}
            </main>
          </div>
        )
      )}
    </Theme.Provider>
  );
}
