import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Principal } from '../../contract/index.js';
import { SYSTEM_PRINCIPAL } from '../../domain/index.js';
import { newId } from '../../runtime/ids.js';
import { newDeadline } from '../http/deadline.js';
import { Log } from '../observability/log.js';
import { type DeadlineReached, DeadlineWatch } from './deadline-watch.js';
import { Projects } from './projects.js';

const SYSTEM: Principal = {
  name: SYSTEM_PRINCIPAL,
  role: 'admin',
  projects: null,
  environments: null,
  expiresAt: null,
};

/** The table only suggests a deadline. This decides on the stream, where a heartbeat may have come first. */
export class AdvanceEnvironment extends Command<void> {
  constructor(readonly reached: DeadlineReached) {
    super();
  }
}

@CommandHandler(AdvanceEnvironment)
export class AdvanceEnvironmentHandler implements ICommandHandler<AdvanceEnvironment> {
  constructor(
    private readonly projects: Projects,
    private readonly watch: DeadlineWatch,
    private readonly log: Log,
  ) {}

  async execute({ reached }: AdvanceEnvironment): Promise<void> {
    const { project, environment } = reached;
    const caller = { principal: SYSTEM, requestId: newId('req'), deadline: newDeadline() };
    try {
      await this.projects.decide(caller, project, { type: 'advance', environment });
    } catch (err) {
      this.log.error(
        { err, project, environment, requestId: caller.requestId },
        'could not act on a deadline; it will be tried again',
      );
    } finally {
      this.watch.settle(reached);
    }
  }
}
