import { Injectable } from '@nestjs/common';
import { type IEvent, ofType, Saga } from '@nestjs/cqrs';
import { map, type Observable } from 'rxjs';
import { AdvanceEnvironment } from './advance.command.js';
import { DeadlineReached } from './deadline-watch.js';

/**
 * Abandons silent holders and moves queues. It keeps no state, so every replica can run it and a restart loses nothing.
 * A throw in this pipeline would end the saga for good, so all that can fail is left to the command's handler.
 */
@Injectable()
export class DeadlineSaga {
  @Saga()
  readonly onDeadline = (events: Observable<IEvent>): Observable<AdvanceEnvironment> =>
    events.pipe(
      ofType(DeadlineReached),
      map((deadline) => new AdvanceEnvironment(deadline)),
    );
}
