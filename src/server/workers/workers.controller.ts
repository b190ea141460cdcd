import { Controller } from '@nestjs/common';
import { LIMITS, type WorkerAnswer } from '../../contract/index.js';
import { type Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { FairQueue } from '../shares/fair-queue.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { overShare } from '../shares/shares.js';
import { Workers } from './workers.js';

@Controller()
export class WorkersController {
  private readonly queue = new FairQueue(SHARED_LIMITS.workerAnnouncements);

  constructor(private readonly workers: Workers) {}

  @Endpoint('announceWorker')
  async announceWorker({ principal, body, deadline }: Call<'announceWorker'>): Promise<WorkerAnswer> {
    const timeout = { deadline, error: () => overShare(principal.name, 'announcements of workers') };
    await this.queue.run(principal.name, () => this.workers.announce(principal, body), { timeout });
    return { aliveSeconds: LIMITS.workerAliveSeconds };
  }
}
