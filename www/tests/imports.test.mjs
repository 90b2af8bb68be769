/** The lint's rules on imports, each tried on a few made-up files. */

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { output, repo } from './support/folders.mjs';

/** Lints files, given by their paths in `www` and their texts. Gives the exit status and the rules that were broken. */
function lint(t, files) {
  const cwd = mkdtempSync(output('imports-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, 'tsconfig.json'), '{}');
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'www', path)), { recursive: true });
    writeFileSync(join(cwd, 'www', path), text);
  }
  const options = ['--config', repo('.dependency-cruiser.js'), 'www'];
  const { status, stdout } = spawnSync(repo('node_modules/.bin/depcruise'), options, { cwd, encoding: 'utf8' });
  const rules = [...stdout.matchAll(/error\S* ([\w-]+):/g)].map(([, name]) => name);
  return { fails: status !== 0, rules: [...new Set(rules)].sort() };
}

test('imports that run from the shell down to the kit pass', (t) => {
  const files = {
    'app/shell/start.ts': "import '../features/route/route'; import '../features/place/pin';",
    'app/features/route/route.ts': "import './pace'; import '../../model/view/view';",
    'app/features/route/pace.ts': '',
    'app/features/place/pin.ts': "import '../../kit/text/format';",
    'app/model/view/view.ts': "import '../../kit/text/format';",
    'app/kit/text/format.ts': '',
  };
  assert.deepEqual(lint(t, files), { fails: false, rules: [] });
});

test('a circle of folders fails, though no file is in one and it runs through a type and an import()', (t) => {
  const files = {
    'src/core/sun.ts': "import type { Job } from '../jobs/job.js'; export type Work = Job;",
    'src/core/moon.ts': '',
    'src/jobs/job.ts': 'export type Job = string;',
    'src/jobs/run.ts': "void import('../threads/pool.js');",
    'src/threads/pool.ts': "import '../core/moon.js';",
  };
  assert.deepEqual(lint(t, files), { fails: true, rules: ['no-circle-of-folders'] });
});

test('each import against the layers fails by its own rule, also without a circle', (t) => {
  const files = {
    'app/kit/text/format.ts': "import '../../model/view/view';",
    'app/kit/widgets/Panel.ts': '',
    'app/model/view/view.ts': "import '../../features/route/route'; import '../../kit/widgets/Panel';",
    'app/features/route/route.ts': "import '../place/pin';",
    'app/features/place/pin.ts': '',
    'app/features/place/charts/year.ts': "import '../pin';",
    'src/core/sun.ts': "import '../../app/kit/widgets/Panel';",
    'src/index.ts': "import './script/all.js';",
    'src/script/all.ts': '',
  };
  assert.deepEqual(lint(t, files).rules, [
    'features-stand-alone',
    'kit-knows-no-state',
    'model-has-no-interface',
    'model-knows-no-features',
    'no-import-from-above',
    'package-knows-no-app',
    'script-is-the-top',
  ]);
});
