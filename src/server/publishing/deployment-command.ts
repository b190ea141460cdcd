import { Command } from '@nestjs/cqrs';
import type { Caller } from '../http/endpoint.js';
import type { Refusal } from '../http/refusal.js';

/** A command that addresses one deployment. */
export abstract class DeploymentCommand<Body, Answer> extends Command<Answer | Refusal> {
  constructor(
    readonly caller: Caller,
    readonly target: { readonly project: string; readonly id: string },
    readonly body: Body,
  ) {
    super();
  }
}
