/** On this channel the feed's worker tells every tab the news. A tab that opens asks for it by sending null. */
export const FEED_CHANNEL = 'shiplock-feed';

export interface Heartbeat {
  readonly at: string;
  readonly progress?: string;
}

/** The events of a moment, boiled down. */
export interface FeedNews {
  readonly connected: boolean;
  /** Those in which something other than a heartbeat happened. Null stands for all, as with a freeze. */
  readonly projects: Set<string | null>;
  /** The latest of each deployment. */
  readonly heartbeats: Map<string, Heartbeat>;
}
