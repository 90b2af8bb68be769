/** The drawn buildings in a link. They add to the person's own buildings, and change those only when asked to. */

import type { LinkField } from '../../kit/state/link-fields';
import { notify, withdraw } from '../../kit/work/notices';
import { buildingIn, featureOf, readDrawn, writeDrawn } from './drawn';
import { mergePlanned, planned, type Planned } from './planned';

/** A building as it is now. Later changes to it leave the copy alone. */
export const copyOf = (building: Planned): Planned => buildingIn(featureOf(building))!;

const ownVersionOf = ({ corners }: Planned) => planned.peek().find((own) => String(own.corners) === String(corners));

export function addLinked(linked: Planned[]): void {
  mergePlanned(linked.filter((building) => !ownVersionOf(building)));
  const differing = linked.filter((building) => writeDrawn([building]) !== writeDrawn([ownVersionOf(building)!]));
  if (differing.length === 0) return withdraw('linked');

  const name = ownVersionOf(differing[0]!)!.name.peek();
  const what = `“${name}”${differing.length > 1 ? ` and ${differing.length - 1} more` : ''}`;
  function takeLinked() {
    const own = differing.flatMap((building) => ownVersionOf(building) ?? []).map(copyOf);
    mergePlanned(differing);
    const action = { label: 'Undo', run: () => mergePlanned(own) };
    notify('linked', `The link’s version of ${what} has replaced yours.`, { calm: true, action });
  }
  const action = { label: 'Use the link’s', run: takeLinked };
  notify('linked', `This link has another version of ${what}. Yours is kept.`, { calm: true, action });
}

export const DRAWN_FIELDS = {
  drawn: {
    read: (text) => void (text !== null && addLinked(readDrawn(text))),
    write: () => writeDrawn(planned.value) || null,
  },
} satisfies Record<string, LinkField>;
