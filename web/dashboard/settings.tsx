import type { DashboardSettings } from '../../src/http/dashboard/settings.ts';
import { PageHead } from './parts/layout.tsx';
import { Loaded, Prose, Trouble } from './parts/text.tsx';
import { apiAddress, post } from './state/api.ts';
import { useAction, useResource } from './state/resource.ts';

const SWITCHES = [
  [
    'visualVerification',
    'Enable visual verification',
    "The master switch: a model judges each flow's screens by its criteria. Assertions and comparisons run either way. A new check can override it.",
  ],
  [
    'runbookBootstrap',
    'Let runs set up verification themselves',
    'Where a project has no run-book, `verify` derives one and proves it before it goes on.',
  ],
] as const;

export function SettingsPage() {
  const settings = useResource<DashboardSettings>(apiAddress('/settings'));
  const { act, problem } = useAction();
  const set = (name: string, on: boolean) => act(name, () => post('/settings', { [name]: on }).then(settings.reload));
  return (
    <>
      <PageHead title="Settings" about="Your defaults for every project on this machine." />
      <Trouble problem={problem} />
      <Loaded from={settings}>
        {(values) => (
          <>
            <ul class="card list">
              {SWITCHES.map(([name, title, about]) => {
                const { on, overridden } = values[name];
                return (
                  <li class="item setting">
                    <div>
                      <label for={name}>{title}</label>
                      <p id={`${name}-about`} class="soft">
                        <Prose text={about} />
                      </p>
                      {overridden && (
                        <p class="notice doubt">
                          For this project, {overridden.by} turns it {overridden.on ? 'on' : 'off'}.
                        </p>
                      )}
                    </div>
                    <button
                      type="button"
                      id={name}
                      class="switch"
                      role="switch"
                      aria-checked={on}
                      aria-describedby={`${name}-about`}
                      onClick={() => set(name, !on)}
                    />
                  </li>
                );
              })}
            </ul>
            <p class="soft">
              A run keeps the settings that it was made with. They are stored in <code>{values.file}</code>.
            </p>
          </>
        )}
      </Loaded>
    </>
  );
}
