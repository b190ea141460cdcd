export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  /** Must end the request, and the reading of its answer too. */
  readonly signal: AbortSignal;
}

export interface HttpAnswer {
  readonly status: number;
  readonly body: AsyncIterable<Uint8Array>;
}

/** Sends one request. It follows no redirect, since the request carries a token. */
export type Transport = (request: HttpRequest) => Promise<HttpAnswer>;

export const fetchTransport: Transport = async ({ url, ...init }) => {
  const response = await fetch(url, { ...init, redirect: 'manual' });
  return { status: response.status, body: chunksOf(response.body) };
};

/** What `#transport` gives outside Node. */
export const defaultTransport = fetchTransport;

/** Not every browser can iterate a stream. */
async function* chunksOf(stream: ReadableStream<Uint8Array> | null): AsyncGenerator<Uint8Array> {
  if (!stream) return;
  const reader = stream.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) yield chunk.value;
}
