import { Controller } from '@nestjs/common';
import type { BatchAnswer } from '../../contract/index.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { SHARED_LIMITS } from '../shares/limits.js';
import { overShare, Shares } from '../shares/shares.js';
import { BatchRouter } from './batch-router.js';

@Controller()
export class BatchController {
  private readonly unanswered = new Shares(SHARED_LIMITS.batchBytes);

  constructor(private readonly router: BatchRouter) {}

  @Endpoint('batch')
  batch({ principal: { name }, body, request }: Call<'batch'>): Promise<BatchAnswer> {
    const refusal = (): Error => overShare(name, 'memory for batches');
    return this.unanswered.hold(name, (request.body as Buffer).length, refusal, async () => ({
      answers: await Promise.all(body.requests.map((entry) => this.router.answer(entry, request))),
    }));
  }
}
