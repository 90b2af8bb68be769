/** The town's own choices, which a link or a scene may set before the town's code has loaded. */

import { signal } from '@preact/signals';
import { flagField } from '../../kit/state/link-fields';
import { isText, like, listOf, settingsAlone } from '../../kit/state/parts';

/** Whether buildings and trees are left flat, as the basemap or the relief draws them. */
export const flatTown = signal(false);

/** Without dates or times of its own, a study takes the usual ones. */
export const studySettings = {
  title: signal(''),
  description: signal(''),
  author: signal(''),
  /** Such as `2026-03-21`. */
  dates: signal<string[]>([]),
  /** Such as `09:00`. */
  times: signal<string[]>([]),
};

export const TOWN_FIELDS = { flat: flagField(flatTown) };

/** `shadecast study` reads the same names; see docs/reference/scenes.md. */
export const STUDY_PART = settingsAlone({
  title: [studySettings.title, isText],
  description: [studySettings.description, isText],
  author: [studySettings.author, isText],
  dates: [studySettings.dates, listOf(like(/^\d{4}-\d\d-\d\d$/))],
  times: [studySettings.times, listOf(like(/^\d\d:\d\d$/))],
});
