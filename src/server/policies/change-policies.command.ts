import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Principal } from '../../contract/index.js';
import {
  MAX_POLICIES,
  type PoliciesChanged,
  POLICIES_PER_SCOPED_ADMIN,
  type PolicyCommand,
  type PolicyRefusal,
} from '../../domain/index.js';
import { untilAllCopiesAreNewer } from '../../runtime/fresh-copy.js';
import { describeScope } from '../access/scope.js';
import { Control } from '../control/control.js';
import type { Caller } from '../http/call.js';
import { Refusal } from '../http/refusal.js';
import { Settings } from '../settings.js';

/** Sets and removes policies, all or none. */
export class ChangePolicies extends Command<PoliciesChanged> {
  constructor(
    readonly caller: Caller,
    readonly change: Omit<PolicyCommand, 'by'>,
  ) {
    super();
  }
}

@CommandHandler(ChangePolicies)
export class ChangePoliciesHandler implements ICommandHandler<ChangePolicies> {
  constructor(
    private readonly control: Control,
    private readonly settings: Settings,
  ) {}

  async execute({ caller, change }: ChangePolicies): Promise<PoliciesChanged> {
    const answer = await this.control.changePolicies(caller, { ...change, by: caller.principal });
    if ('refusal' in answer) throw explain(answer, caller.principal);
    // What is acknowledged must hold on every replica. A repeat waits too, since the first answer may have been lost.
    if (!change.dryRun && this.settings.databaseUrl) await untilAllCopiesAreNewer();
    return answer;
  }
}

function explain({ refusal, name }: PolicyRefusal, principal: Principal): Refusal {
  const scope = `"${principal.name}" is limited to ${describeScope(principal)}`;
  const forbidden = (detail: string): Refusal => new Refusal('forbidden', `${detail} Nothing was changed.`);
  switch (refusal) {
    case 'out_of_scope':
      return forbidden(`${scope}, and the policy "${name}" reaches further. Narrow its patterns.`);
    case 'after_out_of_scope':
      return forbidden(`${scope}, and "after" in the policy "${name}" names another environment.`);
    case 'locks_need_no_scope':
      return forbidden(
        `Locks reach across projects, so only an admin with no scope may set the policy "${name}".`,
      );
    case 'policy_of_another':
      return forbidden(
        `${scope}, so it cannot replace or remove the policy "${name}". Use another name, or ask an admin with no scope.`,
      );
    case 'no_such_policy':
      return new Refusal('not_found', `There is no policy named "${name}".`);
    case 'policies_changed':
      return new Refusal(
        'policies_changed',
        'The policies have changed since that difference was made. Nothing was changed. Look at the difference again.',
      );
    case 'too_many_policies':
      return forbidden(
        `There can be ${MAX_POLICIES} policies, and ${POLICIES_PER_SCOPED_ADMIN} from one admin with a scope. Remove some, or let one pattern cover several projects.`,
      );
    case 'change_too_large':
      return new Refusal(
        'too_large',
        'The change is too large to store at once. Nothing was changed. Make it in parts.',
      );
  }
}
