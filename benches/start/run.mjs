// The app from cold at 20 Mbit/s and 50 ms, until its first shadows and until it is complete.
import { execFileSync } from 'node:child_process';
import { repo, shared } from '../../www/tests/support/index.mjs';
import { runPacked } from '../standalone.mjs';

execFileSync('npm', ['run', '--silent', 'build:app'], { cwd: repo() });
runPacked('start', {
  app: repo('www/dist'),
  tyrol: shared('terrain/tyrol'),
  'run.py': repo('benches/start/start.py'),
  'standalone.py': repo('benches/standalone.py'),
  'watch.js': repo('benches/start/watch.js'),
});
