import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { LIMITS } from '../../contract/index.js';
import {
  type ControlCommand,
  type ControlCommandType,
  type ControlRefusal,
  type ControlResult,
  FREEZES_PER_DEPLOYER,
} from '../../domain/index.js';
import { describeScope } from '../access/scope.js';
import type { Caller } from '../http/call.js';
import { invalid, Refusal } from '../http/refusal.js';
import { RateLimit } from '../shares/rate-limit.js';
import { Control } from './control.js';

/** Changes a token, a freeze or a recovery's pause. */
export class ChangeControl<Type extends ControlCommandType> extends Command<ControlResult<Type>> {
  constructor(
    readonly caller: Caller,
    readonly command: ControlCommand & { readonly type: Type },
  ) {
    super();
  }
}

@CommandHandler(ChangeControl)
export class ChangeControlHandler implements ICommandHandler<ChangeControl<ControlCommandType>> {
  private readonly freezeRate = new RateLimit(LIMITS.freezesAtOnce, 1 / 60);

  constructor(private readonly control: Control) {}

  async execute({ caller, command }: ChangeControl<ControlCommandType>): Promise<ControlResult> {
    const { role, name } = caller.principal;
    // Reads of any project's past go through all changes of freezes. Each lift needs a setting, so none is refused.
    const retryAfterSeconds = command.type === 'setFreeze' && role !== 'admin' && this.freezeRate.take(name);
    if (retryAfterSeconds) {
      const detail =
        `The token "${name}" has set too many freezes, so this one was not set. ` +
        `Try again in ${retryAfterSeconds} s, or use an admin's token.`;
      throw new Refusal('rate_limited', detail, { retryAfterSeconds });
    }
    const answer = await this.control.decide(caller, command);
    if (typeof answer === 'string') throw explain(answer, caller, command);
    return answer;
  }
}

function explain(refusal: ControlRefusal, { principal }: Caller, command: ControlCommand): Refusal {
  const token = principal.name;
  const name = 'name' in command ? command.name : 'name' in command.body ? command.body.name : '';
  switch (refusal) {
    case 'freeze_out_of_scope':
      return new Refusal(
        'forbidden',
        `The token "${token}" is limited to ${describeScope(principal)}, and the freeze reaches further.`,
      );
    case 'freeze_of_another':
      return new Refusal(
        'forbidden',
        `The token "${token}" did not set the freeze "${name}". Only an admin can change or lift it.`,
      );
    case 'freeze_name_has_slash':
      return invalid('name', `may hold no slash, since a deployer's freeze is stored as ${token}/NAME`);
    case 'freeze_in_the_past':
      return invalid('until', 'is in the past');
    case 'too_many_freezes':
      return new Refusal(
        'forbidden',
        `The token "${token}" already has ${FREEZES_PER_DEPLOYER} freezes. Lift or replace one, or ask an admin.`,
      );
    case 'no_such_freeze':
      return new Refusal('not_found', `There is no freeze named "${name}".`);
    case 'token_in_the_past':
      return invalid('expiresAt', 'is in the past');
    case 'token_has_expired':
      return invalid('expiresAt', `is required, because the token "${name}" has expired`);
    case 'token_of_another_person':
      return new Refusal(
        'forbidden',
        `A token that "${token}" makes is its own person's, so it cannot name another. ` +
          "They can sign in themselves, or the server's admin token can make one for them.",
      );
    case 'token_name_reserved':
      return invalid('name', `"${name}" is reserved`);
    case 'token_name_taken':
      return new Refusal(
        'name_taken',
        `There is a token named "${name}". Revoke it, or choose another name.`,
      );
    case 'admin_token_is_a_setting':
      return invalid('name', 'the admin token is a setting of the server; change it there');
    case 'no_such_token':
      return new Refusal('not_found', `There is no token named "${name}".`);
    case 'no_recovery':
      return new Refusal('not_found', 'There has been no recovery, so nothing is paused.');
  }
}
