export * from './browser.mjs';
export * from './bundle.mjs';
export * from './folders.mjs';
export * from './limits.mjs';
export * from './needs.mjs';
export * from './pictures.mjs';
export * from './server.mjs';
