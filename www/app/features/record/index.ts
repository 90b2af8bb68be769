/** The recorder's code that loads on demand. */

export { RecordPanel } from './RecordPanel';
export { Viewfinder } from './Viewfinder';
