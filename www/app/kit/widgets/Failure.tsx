import { failed } from '../text/problems';
import { Problem } from './controls';

/** Says what failed and why, if there is an error. */
export function Failure({ what, error, retry }: { what: string; error: unknown; retry?: () => void }) {
  if (error === undefined) return null;
  const { text, cause } = failed(what, error);
  return (
    <Problem cause={cause}>
      {text}{' '}
      {retry && (
        <button class="link" onClick={retry}>
          Try again
        </button>
      )}
    </Problem>
  );
}
