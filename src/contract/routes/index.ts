import { accessRoutes } from './access.js';
import { commandRoutes } from './commands.js';
import { freezeRoutes } from './freezes.js';
import { historyRoutes } from './history.js';
import { logRoutes } from './logs.js';
import { policyRoutes } from './policies.js';
import { readRoutes } from './reads.js';
import { slugRoutes } from './slugs.js';

export type { Route } from './route.js';

export const routes = {
  ...commandRoutes,
  ...readRoutes,
  ...logRoutes,
  ...historyRoutes,
  ...slugRoutes,
  ...freezeRoutes,
  ...policyRoutes,
  ...accessRoutes,
} as const;

export type Routes = typeof routes;
