import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { systemCaller } from '../http/system-caller.js';
import { Log } from '../observability/log.js';
import { type DeadlineReached, DeadlineWatch } from './deadline-watch.js';
import { Projects } from './projects.js';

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
    const caller = systemCaller();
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
