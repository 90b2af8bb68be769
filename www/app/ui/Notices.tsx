import { X } from 'lucide-preact';
import { jobs } from '../state/job';
import { notices, withdraw } from '../state/notices';
import { tool } from '../state/store';
import { IconButton } from './controls';
import { ToolBar } from './ToolBar';

export function Notices() {
  return (
    <div class="notices">
      {tool.value && <ToolBar />}
      {jobs.value.map(({ label, share, cancel }) => (
        <div key={cancel} class="notice job card">
          <p>
            {label} <progress aria-label={label} value={share ?? 0} />
          </p>
          <IconButton icon={X} label="Cancel" onClick={() => cancel.abort()} />
        </div>
      ))}
      {notices.value.map(({ topic, text, action }) => (
        <div key={topic} class="notice card" role="alert">
          <p>
            {text}{' '}
            {action && (
              <button class="link" onClick={() => (withdraw(topic), action.run())}>
                {action.label}
              </button>
            )}
          </p>
          <IconButton icon={X} label="Dismiss" onClick={() => withdraw(topic)} />
        </div>
      ))}
    </div>
  );
}
