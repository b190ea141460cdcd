export { ERRORS } from '../contract/errors.js';
export type * from '../contract/index.js';
export { LIMITS, REHEARSAL_PREFIX } from '../contract/limits.js';
export type {
  DeploymentRef,
  FreezeRequest,
  FreezeState,
  InProgress,
  KeyedOptions,
  PublishResult,
} from './api.js';
export { type Claim, ClaimStopped, type GrantedClaim, type StopCause } from './claim.js';
export { type CallOptions, type ConnectionOptions, path, type RequestOptions } from './connection.js';
export { type DigestDifference, firstDifference, rangeOf } from './digests.js';
export { type ClientErrorCode, hasCode, PolicyDeniedError, ShiplockError } from './errors.js';
export type { FeedMessage } from './feed.js';
export { githubToken } from './github-token.js';
export type { ClaimResult, HoldOptions, HoldResult, Work } from './hold.js';
export type { OrchestrateOptions } from './orchestrate.js';
export { ApprovalError } from './policy-errors.js';
export { Shiplock } from './shiplock.js';
export type { TokenFunction } from './token-source.js';
export { fetchTransport, type HttpAnswer, type HttpRequest, type Transport } from './transport.js';
