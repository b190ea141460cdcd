import { Controller } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { LockList } from '../../contract/index.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { ListLocks } from './list-locks.query.js';

@Controller()
export class LocksController {
  constructor(private readonly queries: QueryBus) {}

  @Endpoint('listLocks')
  listLocks(call: Call<'listLocks'>): Promise<LockList> {
    return this.queries.execute(new ListLocks(call));
  }
}
