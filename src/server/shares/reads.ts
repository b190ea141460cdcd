import { Injectable } from '@nestjs/common';
import {
  DamagedViewError,
  describeQuarantine,
  quarantinedProjects,
} from '../../../projections/quarantine.js';
import { ViewRunner } from '../../../projections/runner.js';
import type { ReadScope } from '../../../projections/scope.js';
import type { Page } from '../../contract/index.js';
import { covers, projectStream } from '../../domain/index.js';
import { auditScope } from '../access/scope.js';
import type { Caller } from '../http/call.js';
import { byDeadline } from '../http/deadline.js';
import { Refusal } from '../http/refusal.js';
import { FairQueue } from './fair-queue.js';
import { SHARED_LIMITS } from './limits.js';
import { overShare } from './shares.js';
import { UnreadAnswers } from './unread-answers.js';

/**
 * The way into the views for reads whose cost is up to the caller. A token has a few of them at a time, and none while
 * it leaves its answers unread. A quarantined project's rows are never served.
 */
@Injectable()
export class Reads {
  private readonly queue: FairQueue;
  private readonly exports = new FairQueue(SHARED_LIMITS.exports);

  constructor(
    private readonly views: ViewRunner,
    private readonly unread: UnreadAnswers,
  ) {
    this.queue = new FairQueue(SHARED_LIMITS.reads, (token) => unread.hasRoom(token));
    unread.onTaken(() => this.queue.startWaiting());
  }

  /** Calls `read` in the token's turn, with the views level with the log. `project` is the one that it is about, if any. */
  async run<Answer>(
    caller: Caller,
    project: string | undefined,
    read: () => Promise<Answer>,
  ): Promise<Answer> {
    const { principal, deadline } = caller;
    // Any number of reads can wait for the views together, so that takes no turn.
    await byDeadline(this.views.catchUp(), deadline);
    if (project !== undefined && covers(principal.projects, project)) this.refuseIfQuarantined(project);
    const error = (): Error =>
      overShare(principal.name, this.unread.hasRoom(principal.name) ? 'reads' : 'memory for unread answers');
    try {
      return await this.queue.run(principal.name, read, { timeout: { deadline, error } });
    } catch (failure) {
      if (!(failure instanceof DamagedViewError) || performance.now() > deadline) throw failure;
      await this.views.quarantineProject(failure);
      return this.run(caller, project, read);
    }
  }

  /** A page across projects leaves out the quarantined ones, and names them. */
  list<Answer extends object>(
    caller: Caller,
    { project: pattern = '*' }: { project?: string },
    read: (scope: ReadScope) => Promise<Answer>,
  ): Promise<Answer & Pick<Page<unknown>, 'quarantined'>> {
    const scope = auditScope(caller.principal);
    return this.run(caller, pattern, async () => {
      const except = quarantinedProjects(this.views.quarantine).filter(
        (name) => covers(scope.projects, name) && covers([pattern], name),
      );
      const page = await read({ ...scope, except });
      return except.length > 0 ? { ...page, quarantined: except } : page;
    });
  }

  /** Opens an export and has `send` pass it on. Making each piece of it counts as a read. */
  export(
    caller: Caller,
    project: string,
    open: () => Promise<AsyncIterable<string>>,
    send: (text: AsyncIterable<string>) => Promise<void>,
  ): Promise<void> {
    const { principal, deadline } = caller;
    const error = (): Error => overShare(principal.name, 'open exports');
    const openAndSend = async (): Promise<void> =>
      send(this.inTurns(principal.name, await byDeadline(this.run(caller, project, open), deadline)));
    return this.exports.run(principal.name, openAndSend, { timeout: { deadline, error } });
  }

  /** The code is one that clients wait out, so a worker goes on by itself after the rebuild. */
  refuseIfQuarantined(project: string): void {
    const stream = projectStream(project);
    const cause = this.views.quarantine[stream];
    if (cause !== undefined)
      throw new Refusal('store_unavailable', describeQuarantine(stream, cause), { retryAfterSeconds: 30 });
  }

  private async *inTurns(token: string, text: AsyncIterable<string>): AsyncGenerator<string> {
    const pieces = text[Symbol.asyncIterator]();
    for (let piece; !(piece = await this.queue.run(token, () => pieces.next())).done;) yield piece.value;
  }
}
