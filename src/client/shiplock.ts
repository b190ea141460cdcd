import type * as Contract from '../contract/index.js';
import { Api } from './api.js';
import type { CallOptions } from './connection.js';
import { allItems } from './paging.js';

/** The client: every route, and what is built from several calls. */
export class Shiplock extends Api {
  allEnvironments(
    query: Contract.EnvironmentsQuery = {},
    options?: CallOptions,
  ): AsyncGenerator<Contract.Environment> {
    return allItems((page) => this.listEnvironments(page, options), query);
  }

  allDeployments(
    query: Contract.DeploymentsQuery = {},
    options?: CallOptions,
  ): AsyncGenerator<Contract.Deployment> {
    return allItems((page) => this.listDeployments(page, options), query);
  }

  allAudit(query: Contract.AuditQuery = {}, options?: CallOptions): AsyncGenerator<Contract.AuditItem> {
    return allItems((page) => this.listAudit(page, options), query);
  }
}
