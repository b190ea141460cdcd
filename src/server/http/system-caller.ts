import type { Principal } from '../../contract/index.js';
import { SYSTEM_PRINCIPAL } from '../../domain/index.js';
import { newId } from '../../runtime/ids.js';
import type { Caller } from './call.js';
import { newDeadline } from './deadline.js';

const SYSTEM: Principal = {
  name: SYSTEM_PRINCIPAL,
  role: 'admin',
  projects: null,
  environments: null,
  expiresAt: null,
};

/** The caller of a command that Shiplock gives itself. */
export function systemCaller(deadline: number = newDeadline()): Caller {
  return { principal: SYSTEM, requestId: newId('req'), deadline };
}
