import { Controller } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import type {
  ApplyPoliciesAnswer,
  EnvironmentPolicies,
  Kind,
  ListedPolicy,
  Page,
  PendingApproval,
  Policy,
  PolicyAnswer,
  PolicyList,
  Principal,
} from '../../contract/index.js';
import { mayChangePolicy, policiesFor, reachesInto } from '../../domain/index.js';
import { Control } from '../control/control.js';
import type { Call } from '../http/call.js';
import { Endpoint } from '../http/endpoint.js';
import { Reads } from '../shares/reads.js';
import { ChangePolicies } from './change-policies.command.js';
import { ListApprovals } from './list-approvals.query.js';

@Controller()
export class PoliciesController {
  constructor(
    private readonly commands: CommandBus,
    private readonly queries: QueryBus,
    private readonly control: Control,
    private readonly reads: Reads,
  ) {}

  @Endpoint('listPolicies')
  async listPolicies({ principal }: Call<'listPolicies'>): Promise<PolicyList> {
    await this.control.confirm();
    const visible = this.control.state.policies.items.filter((policy) => reachesInto(principal, policy));
    return { items: listedFor(principal, visible) };
  }

  @Endpoint('getEnvironmentPolicies')
  async getEnvironmentPolicies({
    principal,
    params,
  }: Call<'getEnvironmentPolicies'>): Promise<EnvironmentPolicies> {
    await this.control.confirm();
    const { policies } = this.control.state;
    const namesFor = (kind: Kind): string[] =>
      policiesFor(policies, { ...params, kind }).map(({ name }) => name);
    return {
      ...params,
      policies: listedFor(principal, policiesFor(policies, params)),
      kinds: { deploy: namesFor('deploy'), task: namesFor('task'), destroy: namesFor('destroy') },
    };
  }

  @Endpoint('setPolicy')
  async setPolicy(call: Call<'setPolicy'>): Promise<PolicyAnswer> {
    const policies = [{ name: call.params.name, ...call.body }];
    const { stored } = await this.commands.execute(new ChangePolicies(call, { policies }));
    return { policy: stored[0]! };
  }

  @Endpoint('removePolicy')
  async removePolicy(call: Call<'removePolicy'>): Promise<PolicyAnswer> {
    const change = { policies: [], remove: [call.params.name] };
    const { changes } = await this.commands.execute(new ChangePolicies(call, change));
    return { policy: changes[0]!.before! };
  }

  @Endpoint('applyPolicies')
  async applyPolicies(call: Call<'applyPolicies'>): Promise<ApplyPoliciesAnswer> {
    const { stored, ...answer } = await this.commands.execute(new ChangePolicies(call, call.body));
    return answer;
  }

  @Endpoint('listApprovals')
  listApprovals(call: Call<'listApprovals'>): Promise<Page<PendingApproval>> {
    return this.reads.list(call, call.query, (scope) =>
      this.queries.execute(new ListApprovals(call.principal, scope, call.query)),
    );
  }
}

function listedFor(principal: Principal, policies: readonly Policy[]): ListedPolicy[] {
  return policies.map((policy) => ({ ...policy, mayChange: mayChangePolicy(principal, policy) }));
}
