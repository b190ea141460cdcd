import type * as Contract from '../contract/index.js';
import { type CallOptions, path } from './connection.js';
import { DeploymentCommands, environmentPath } from './deployment-commands.js';
import { readPage } from './paging.js';

export type FreezeRequest = Pick<Contract.FreezeBody, 'reason'> & Partial<Contract.FreezeBody>;
export type FreezeState = Contract.FreezeAnswer['freeze'];

/** One method for each route about freezes, policies, recoveries, tokens and sessions. */
export class ControlApi extends DeploymentCommands {
  async listFreezes(options?: CallOptions): Promise<Contract.ListedFreeze[]> {
    return (await readPage<Contract.ListedFreeze>(this, '/v1/freezes', {}, options)).items;
  }

  async setFreeze(name: string, body: FreezeRequest, options?: CallOptions): Promise<FreezeState> {
    return (await this.request<Contract.FreezeAnswer>('PUT', path`/v1/freezes/${name}`, { ...options, body }))
      .freeze;
  }

  async liftFreeze(name: string, options?: CallOptions): Promise<FreezeState> {
    return (await this.request<Contract.FreezeAnswer>('DELETE', path`/v1/freezes/${name}`, options)).freeze;
  }

  async listPolicies(options?: CallOptions): Promise<Contract.ListedPolicy[]> {
    return (await readPage<Contract.ListedPolicy>(this, '/v1/policies', {}, options)).items;
  }

  async getEnvironmentPolicies(
    project: string,
    environment: string,
    options?: CallOptions,
  ): Promise<Contract.EnvironmentPolicies> {
    return this.request('GET', `${environmentPath(project, environment)}/policies`, options);
  }

  async setPolicy(name: string, body: Contract.PolicyInput, options?: CallOptions): Promise<Contract.Policy> {
    const sent = { ...options, body };
    return (await this.request<Contract.PolicyAnswer>('PUT', path`/v1/policies/${name}`, sent)).policy;
  }

  async removePolicy(name: string, options?: CallOptions): Promise<Contract.Policy> {
    return (await this.request<Contract.PolicyAnswer>('DELETE', path`/v1/policies/${name}`, options)).policy;
  }

  /** All or nothing. Pass the `fingerprint` of a dry run as `ifUnchanged` to apply only the difference that it showed. */
  applyPolicies(
    body: Contract.ApplyPoliciesInput,
    options?: CallOptions,
  ): Promise<Contract.ApplyPoliciesAnswer> {
    return this.request('POST', '/v1/policies', { ...options, body });
  }

  /** What these policies would have done to past requests. It changes nothing. */
  tryPolicies(body: Contract.PolicyTrialInput, options?: CallOptions): Promise<Contract.PolicyTrial> {
    return this.request('POST', '/v1/policy-trials', { ...options, body, repeatable: true });
  }

  /** Says that the store has lost history. New deploys pause, and orchestrator work that has not started is cancelled. */
  async recover(reason: string, options?: CallOptions): Promise<Contract.RecoveryAnswer['recovery']> {
    const sent = { ...options, body: { reason } };
    return (await this.request<Contract.RecoveryAnswer>('POST', '/v1/recovery', sent)).recovery;
  }

  async endRecoveryPause(
    body: Contract.EndPauseInput,
    options?: CallOptions,
  ): Promise<Contract.RecoveryAnswer['recovery']> {
    const sent = { ...options, body };
    return (await this.request<Contract.RecoveryAnswer>('POST', '/v1/recovery/end-pause', sent)).recovery;
  }

  async listTokens(options?: CallOptions): Promise<Contract.TokenInfo[]> {
    return (await readPage<Contract.TokenInfo>(this, '/v1/tokens', {}, options)).items;
  }

  createToken(body: Contract.TokenBody, options?: CallOptions): Promise<Contract.CreatedToken> {
    return this.request('POST', '/v1/tokens', { ...options, body });
  }

  getClaimKey(options?: CallOptions): Promise<Contract.ClaimKey> {
    return this.request('GET', '/v1/claim-key', options);
  }

  rotateToken(
    name: string,
    body: Contract.RotateTokenBody = {},
    options?: CallOptions,
  ): Promise<Contract.CreatedToken> {
    return this.request('POST', path`/v1/tokens/${name}/rotate`, { ...options, body });
  }

  async revokeToken(name: string, options?: CallOptions): Promise<Contract.TokenInfo> {
    return this.request('DELETE', path`/v1/tokens/${name}`, options);
  }

  async listSessions(options?: CallOptions): Promise<Contract.SignedInPerson[]> {
    return (await readPage<Contract.SignedInPerson>(this, '/v1/sessions', {}, options)).items;
  }

  /** Signs a person out of all their browsers and terminals. */
  async endSessions(principal: string, options?: CallOptions): Promise<Contract.EndedSessions> {
    return this.request('DELETE', path`/v1/sessions/${principal}`, { ...options, repeatable: true });
  }

  createSignInCode(options?: CallOptions): Promise<Contract.SignInCode> {
    return this.request('POST', '/v1/sign-in-codes', { ...options, repeatable: true });
  }

  whoami(options?: CallOptions): Promise<Contract.Principal> {
    return this.request('GET', '/v1/whoami', options);
  }
}
