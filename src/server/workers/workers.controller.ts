import { Controller } from '@nestjs/common';
import { LIMITS, type WorkerAnswer } from '../../contract/index.js';
import { type Call, Endpoint } from '../http/endpoint.js';
import { Workers } from './workers.js';

@Controller()
export class WorkersController {
  constructor(private readonly workers: Workers) {}

  @Endpoint('announceWorker')
  async announceWorker({ principal, body }: Call<'announceWorker'>): Promise<WorkerAnswer> {
    await this.workers.announce(principal, body);
    return { aliveSeconds: LIMITS.workerAliveSeconds };
  }
}
