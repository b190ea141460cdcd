import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Role, type Route } from '../../contract/index.js';
import { Clock } from '../../runtime/clock.js';
import { Control } from '../control/control.js';
import type { AuthenticatedCaller } from '../http/call.js';
import { newDeadline } from '../http/deadline.js';
import type { EndpointConfig } from '../http/endpoint.js';
import { Refusal } from '../http/refusal.js';
import { AdminTokenAgreement } from './admin-token-agreement.js';
import { Authenticator, type Identified, unknownToken } from './authenticator.js';

/** Lets a request for a route of the contract pass only with a known token that has the route's role. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly adminTokens: AdminTokenAgreement,
    private readonly control: Control,
    private readonly clock: Clock,
  ) {}

  canActivate(context: ExecutionContext): true | Promise<true> {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const { route } = request.routeOptions.config as Partial<EndpointConfig>;
    if (!route) return true;
    // The entry of a batch comes with the batch's caller, whose token and time it shares.
    const {
      bearer = readBearer(request),
      deadline = newDeadline(),
      arrivedAt = this.clock.now(),
    } = request.caller ?? {};
    const arrival = { bearer, requestId: request.id, deadline, arrivedAt };
    const identify = (): Identified => this.authenticator.identify(bearer, route.outlastsExpiry);
    const found = this.control.whenFresh()?.then(identify) ?? identify();
    if (found && !(found instanceof Promise)) return admit(request, route, { principal: found, ...arrival });
    return Promise.resolve(found).then(async (known) => {
      // A token that is unknown here may have been made on another replica a moment ago.
      const principal = known ?? (await this.control.confirm().then(identify));
      if (!principal) throw this.adminTokens.refusal() ?? unknownToken();
      return admit(request, route, { principal, ...arrival });
    });
  }
}

export function readBearer({ headers }: FastifyRequest): string {
  const bearer = /^bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
  if (bearer) return bearer;
  throw new Refusal('unauthenticated', 'Send a token in the header "Authorization: Bearer <token>".');
}

function admit(request: FastifyRequest, { role }: Route, caller: AuthenticatedCaller): true {
  request.caller = caller;
  const { name, role: own } = caller.principal;
  if (Role.options.indexOf(own) >= Role.options.indexOf(role)) return true;
  throw new Refusal('forbidden', `This needs the role ${role}, and the token "${name}" has ${own}.`);
}
