import type { Role } from '../contract/index.js';

/** What each role may do. */
export const ROLE_RIGHTS: Record<Role, string> = {
  viewer: 'Read',
  deployer: 'Read, deploy, roll back, cancel and freeze',
  admin: 'Deploy, override rules, force-release and manage Shiplock',
};
