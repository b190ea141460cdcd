import protobuf, { type Long } from 'protobufjs';
import type { Position } from '../event-store.js';
import { packPosition } from './positions.js';

/**
 * The fields that Shiplock uses of the two calls which carry every event. The vendor's generated classes would cost
 * a busy replica a tenth more. Bytes that always hold UTF-8 are declared as strings, which look the same on the wire.
 */
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Empty {}
  message Uuid { string text = 2; }
  message Stream { string name = 3; }
  message Offsets { uint64 commit = 1; uint64 prepare = 2; }

  message AppendRequest {
    message Options { Stream stream = 1; oneof expected { uint64 revision = 2; Empty noStream = 3; } }
    message Event { Uuid id = 1; map<string, string> metadata = 2; string json = 4; }
    Uuid correlationId = 1; Options options = 2; repeated Event events = 3; bool isFinal = 4;
  }
  message AppendResponse {
    message Details { string typeUrl = 1; }
    message Status { string message = 2; Details details = 3; }
    message Success { Offsets position = 3; }
    Uuid correlationId = 1; Status error = 2; Success success = 3;
  }

  message SubscribeRequest {
    message From { oneof place { Offsets position = 1; Empty start = 2; } }
    message Names { repeated string prefixes = 2; }
    message Filter { Names streams = 1; uint32 window = 3; uint32 windowsPerCheckpoint = 5; }
    message IdForm { Empty text = 2; }
    message Options { From all = 2; Empty subscription = 6; Filter filter = 7; IdForm idForm = 9; }
    Options options = 1;
  }
  message SubscribeResponse {
    message Event {
      Uuid id = 1; Stream stream = 2; uint64 revision = 3; uint64 prepare = 4; uint64 commit = 5;
      map<string, string> metadata = 6; string json = 8;
    }
    message Found { Event event = 1; }
    Found found = 1; Offsets checkpoint = 3;
  }
`);

type Uint64 = Long & { toBigInt(): bigint };

interface Offsets {
  readonly commit: Uint64;
  readonly prepare: Uint64;
}

export interface AppendResponse {
  readonly correlationId: { readonly text: string } | null;
  readonly error: { readonly message: string; readonly details: { readonly typeUrl: string } | null } | null;
  readonly success: { readonly position: Offsets | null } | null;
}

export interface SubscribedEvent extends Offsets {
  readonly id: { readonly text: string };
  readonly stream: { readonly name: string };
  readonly revision: Uint64;
  readonly metadata: { readonly type: string };
  readonly json: string;
}

export interface SubscribeResponse {
  readonly found: { readonly event: SubscribedEvent | null } | null;
  readonly checkpoint: Offsets | null;
}

export const BATCH_APPEND = method('BatchAppend', 'AppendRequest', 'AppendResponse');
export const SUBSCRIBE = method('Read', 'SubscribeRequest', 'SubscribeResponse');

export function positionOf({ commit, prepare }: Offsets): Position {
  return packPosition({ commit: commit.toBigInt(), prepare: prepare.toBigInt() });
}

/** What gRPC needs to make a call. */
function method(
  name: string,
  request: string,
  response: string,
): [path: string, encode: (message: object) => Buffer, decode: (bytes: Buffer) => object] {
  const [requestType, responseType] = [root.lookupType(request), root.lookupType(response)];
  return [
    `/event_store.client.streams.Streams/${name}`,
    (message) => requestType.encode(message).finish() as Buffer,
    (bytes) => responseType.decode(bytes),
  ];
}
