/** What a worker runs. `www/worker.config.ts` bundles it into a string. */

import { nodeThreads } from '../core/node.js';
import { portOf, portOfNode } from '../rpc/port.js';
import { serve } from './serve.js';

const threads = nodeThreads();
serve(threads ? portOfNode(threads.parentPort) : portOf(self as unknown as MessagePort));
