import { X } from 'lucide-preact';
import { notices, withdraw } from '../state/notices';
import { IconButton } from './controls';

export function Notices() {
  return (
    <div class="notices">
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
