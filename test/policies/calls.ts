import { type Api, bodyOf, deploymentPath } from '../support/api.js';

export const putPolicy = (api: Api, name: string, body: object) =>
  api.send('PUT', `/v1/policies/${encodeURIComponent(name)}`, body);

export const applyPolicies = (api: Api, body: object) => api.send('POST', '/v1/policies', body);

export const review = (api: Api, verb: 'approve' | 'decline', claim: any, body: object = {}) =>
  api.send('POST', `${deploymentPath(claim.deployment)}/${verb}`, body);

/** Throws unless they are applied. */
export const setPolicies = async (api: Api, ...policies: object[]) =>
  bodyOf(await applyPolicies(api, { policies }));
