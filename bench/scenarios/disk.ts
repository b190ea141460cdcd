import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../test/support/process.js';
import { type Claim, heartbeat, newPostgres, publish, startShiplock } from '../contenders/shiplock.js';
import { repeat } from '../load.js';
import { printResults } from '../report.js';
import type { Stage } from '../stage.js';
