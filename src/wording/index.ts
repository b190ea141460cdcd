// The words that the CLI, the agent tools, the dashboard and webhooks share.
export * from './addresses.js';
export * from './deployments.js';
export * from './explanation.js';
export * from './locks.js';
export * from './policies.js';
export * from './quantities.js';
export * from './rejections.js';
export * from './roles.js';
export * from './text.js';
export * from './who.js';
