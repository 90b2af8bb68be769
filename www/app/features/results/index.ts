export { openResult } from './jobs';
export { pickRow, showResults } from './layers';
export { LegendChip, ResultsPanel } from './ResultsPanel';
