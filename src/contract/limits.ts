/** Every stated limit of the API. It loads nothing, so clients can use it without paying for zod. */
export const LIMITS = {
  bodyBytes: 64 * 1024,
  /** The whole of a batch. Each of its entries has the usual limit. */
  batchBytes: 256 * 1024,
  batchRequests: 100,
  /** One write to a deployment's log. */
  logBodyBytes: 512 * 1024,
  /** A write of up to this much text does not wait behind longer ones. */
  logShortWriteBytes: 8 * 1024,
  /** What a deployment's log keeps: its first `logHeadBytes`, and its end. */
  logBytes: 10 * 1024 * 1024,
  logHeadBytes: 2 * 1024 * 1024,
  /** How long after a deployment's end its holder may still add to its log. */
  logMinutesAfterEnd: 10,
  nameLength: 128,
  /** As long as a git branch's name. */
  environmentLength: 255,
  labelLength: 256,
  urlLength: 2048,
  reasonLength: 1000,
  /** Longer progress and error texts are shortened: refusing them would cost a claim or a result. */
  progressLength: 500,
  errorLength: 4000,
  metadataBytes: 16 * 1024,
  metadataDepth: 16,
  /** Once parsed, many small values take twenty times the memory of their text. */
  metadataValues: 1000,
  idempotencyKeyLength: 256,
  leaseSeconds: 3600,
  debounceSeconds: 3600,
  runSeconds: 7 * 24 * 3600,
  waitSeconds: 60,
  pageSize: 1000,
  /** The longest period of statistics. */
  statsDays: 731,
  /** A page ends early, with the item that reaches this. */
  pageBytes: 4 * 1024 * 1024,
  /** For one token on each replica. */
  openFeeds: 2000,
  /** A feed's reader that takes longer than this to empty its buffer is dropped. */
  feedStallSeconds: 10,
  /** How long a sign-in link, or the code of a login, can be used. */
  signInMinutes: 10,
  /** In browsers, and as many again in terminals. One more ends the oldest. */
  sessionsPerPerson: 50,
  /** How many freezes a deployer's token can set at once on each replica. After that, it can set one a minute. */
  freezesAtOnce: 100,
  patternsPerToken: 100,
  /** In one file of policies. */
  policiesAtOnce: 1000,
  policyFileBytes: 400 * 1024,
  /** Names or patterns in one list of a policy. */
  entriesPerRule: 100,
  locksPerPolicy: 20,
  approvalCount: 10,
  soakSeconds: 90 * 24 * 3600,
  /** How long a worker counts as alive after it has announced itself. */
  workerAliveSeconds: 15,
  /** Workers of one token that take the same projects and environments count once. */
  workerGroupsPerToken: 1000,
  /** The memory for one token's environments and unfinished deployments in one project. */
  projectBytesPerToken: 48 * 1024 * 1024,
} as const;

/** Projects under this prefix are rehearsals: no orchestrator and no webhook hears of them. */
export const REHEARSAL_PREFIX = '_replay/';

export function isRehearsal(project: string): boolean {
  return project.startsWith(REHEARSAL_PREFIX);
}
