import { useState } from 'preact/hooks';
import { CloseButton, Dialog, Segments } from '../parts/controls.tsx';
import { Trouble } from '../parts/text.tsx';
import { post } from '../state/api.ts';
import { useAction } from '../state/resource.ts';
import { navigate, pageAddress } from '../state/route.ts';

/** Has the queue take a request, and shows its run. */
export async function submit(path: string, body?: object): Promise<void> {
  const { run_id } = await post<{ run_id: string }>(path, body);
  navigate(pageAddress(`/runs/${run_id}`));
}

function requestOf(form: HTMLFormElement): object {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  const { criteria, ...rest } = Object.fromEntries(fields.filter(([, value]) => value));
  return { ...rest, criteria: criteria?.split(/\s*\n\s*/) };
}

export function LaunchDialog({ onClose }: { onClose(): void }) {
  const [kind, setKind] = useState('verify');
  const { act, busy, problem } = useAction();
  const start = (event: SubmitEvent) => {
    event.preventDefault();
    const request = requestOf(event.target as HTMLFormElement);
    act('start', () => submit('/runs', { kind, request }));
  };
  return (
    <Dialog title="New check" onClose={onClose}>
      <form onSubmit={start}>
        <Segments
          label="Type"
          value={kind}
          options={[
            ['verify', 'Verify the change'],
            ['run', 'Run the flows'],
          ]}
          onChoose={setKind}
        />
        <p class="soft">
          {kind === 'verify'
            ? 'Starts the working tree and its base, and compares what they show.'
            : 'Plays the flows against one app, and checks their assertions.'}
        </p>
        <label class="field">
          Flows
          <input name="flow" placeholder="All of them, or ids with commas between" />
        </label>
        {kind === 'verify' ? (
          <label key="base" class="field">
            Base
            <input name="base" placeholder="The merge-base with the default branch" />
          </label>
        ) : (
          <label key="url" class="field">
            Address
            <input name="url" placeholder="As in the configuration" />
          </label>
        )}
        <label class="field">
          Criteria
          <textarea name="criteria" rows={3} placeholder="What a model should judge the screens by, one to a line" />
        </label>
        <label class="field">
          Visual verification
          <select name="visual" aria-label="Visual verification">
            <option value="">Use global setting</option>
            <option value="on">On</option>
            <option value="off">Off</option>
          </select>
        </label>
        <Trouble problem={problem} />
        <div class="buttons">
          <CloseButton>Close</CloseButton>
          <button type="submit" class="primary">
            {busy ? 'Starting…' : 'Start'}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
