import { X } from 'lucide-preact';
import { ToolBar } from '../features/tools/ToolBar';
import { town } from '../features/town/lazy';
import { Details, IconButton } from '../kit/widgets/controls';
import { jobs } from '../kit/work/job';
import { dismiss, notices, withdraw, type Notice } from '../kit/work/notices';

export function Notices() {
  return (
    <div class="notices">
      <ToolBar />
      {town.value && <town.value.Comparison />}
      {jobs.value.map(({ label, share, cancel }) => (
        <div key={cancel} class="notice job card">
          <p>
            {label} <progress aria-label={label} value={share ?? 0} />
          </p>
          <IconButton icon={X} label="Cancel" onClick={() => cancel.abort()} />
        </div>
      ))}
      {notices.value.map((notice) => (
        <NoticeCard key={notice.topic} notice={notice} />
      ))}
    </div>
  );
}

function NoticeCard({ notice }: { notice: Notice }) {
  const { topic, text, action = [], cause, calm } = notice;
  return (
    <div class="notice card" role={calm ? 'status' : 'alert'}>
      <div class="words">
        <p>
          {text}{' '}
          {[action].flat().map(({ label, run }) => (
            <button key={label} class="link" onClick={() => (withdraw(topic), run())}>
              {label}
            </button>
          ))}
        </p>
        <Details cause={cause} />
      </div>
      <IconButton icon={X} label={calm ? 'Got it' : 'Dismiss'} onClick={() => dismiss(notice)} />
    </div>
  );
}
