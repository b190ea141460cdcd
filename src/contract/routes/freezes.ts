import { z } from 'zod';
import { FreezeAnswer, FreezeBody, FreezeList, FreezeName } from '../freezes.js';
import { type Route } from './route.js';

const freeze = z.object({ name: FreezeName });

export const freezeRoutes = {
  listFreezes: {
    method: 'GET',
    path: '/v1/freezes',
    summary: 'List present and future freezes',
    role: 'viewer',
    answer: FreezeList,
  },
  setFreeze: {
    method: 'PUT',
    path: '/v1/freezes/:name',
    summary: 'Set or replace a freeze; a deployer’s is stored as PRINCIPAL/NAME',
    role: 'deployer',
    params: freeze,
    body: FreezeBody,
    answer: FreezeAnswer,
  },
  liftFreeze: {
    method: 'DELETE',
    path: '/v1/freezes/:name',
    summary: 'Lift a freeze; a deployer can lift only its own',
    role: 'deployer',
    params: freeze,
    answer: FreezeAnswer,
  },
} as const satisfies Record<string, Route>;
