/** What may import what in `www`; see docs/architecture.md. Imports of types and `import()` count like any other. */

const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

/** The script-tag build gathers every entry of the package, so it lies above even `www/src/index.ts`. */
const SCRIPT = '^www/src/script/';

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    {
      ...forbid('no-circle-of-folders', 'Move what both folders need into a lower folder.', {}, { circular: true }),
      scope: 'folder',
    },
    // The rule above takes a folder with all that is in it, so it cannot see a circle between a folder and its subfolder.
    forbid(
      'no-import-from-above',
      'A folder imports its subfolders, and they do not import it.',
      { path: '^(.+)/[^/]+/[^/]+$', pathNot: SCRIPT },
      { path: '^$1/[^/]+$' },
    ),
    forbid('script-is-the-top', 'Import the entry itself.', { pathNot: SCRIPT }, { path: SCRIPT }),
    forbid(
      'kit-knows-no-state',
      'Pass the value in as a prop or an argument.',
      { path: '^www/app/kit/' },
      { path: '^www/app/', pathNot: '^www/app/kit/' },
    ),
    forbid(
      'model-knows-no-features',
      'Have the feature follow the model.',
      { path: '^www/app/model/' },
      { path: '^www/app/', pathNot: '^www/app/(kit|model)/' },
    ),
    forbid(
      'model-has-no-interface',
      'Components belong in a feature, or in the kit.',
      { path: '^www/app/model/' },
      { path: '^www/app/kit/widgets/' },
    ),
    forbid(
      'features-stand-alone',
      'Have the shell hand this in, or move what is shared into the model or the kit.',
      { path: '^www/app/features/([^/]+)/' },
      { path: '^www/app/', pathNot: '^www/app/(kit|model|features/$1)/' },
    ),
    forbid(
      'package-knows-no-app',
      'The package is published without the app.',
      { path: '^www/src/' },
      { path: '^www/app/' },
    ),
  ],
  options: {
    includeOnly: '^www/(app|src)/',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
