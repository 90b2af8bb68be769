import { TriangleAlert } from 'lucide-preact';
import type { Assumption } from 'shadecast';
import { reasonOf } from '../text/problems';

/** Why the answer above may be wrong. */
export function Warnings({ list }: { list: readonly string[] }) {
  return (
    <>
      {list.map((warning) => (
        <p key={warning} class="warning" role="status">
          <TriangleAlert size={16} aria-hidden /> <span>{reasonOf(warning)}</span>
        </p>
      ))}
    </>
  );
}

/** What the answer above takes for granted, in one line. */
export function Assumed({ list = [] }: { list?: readonly Assumption[] }) {
  return list.length > 0 ? <p class="note assumed">{list.map(({ sentence }) => sentence).join(' ')}</p> : null;
}
