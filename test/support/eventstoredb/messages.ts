import gossip from '@eventstore/db-client/generated/gossip_pb.js';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import status from '@eventstore/db-client/generated/status_pb.js';
import streams from '@eventstore/db-client/generated/streams_pb.js';
import any from 'google-protobuf/google/protobuf/any_pb.js';
import type { LoggedEvent, ProposedEvent } from './log.js';

const { BatchAppendResp, ReadResp } = streams;

export function streamName(options: any): string {
  return Buffer.from(options.getStreamIdentifier().getStreamName_asU8()).toString();
}

export function proposedEvent(message: any): ProposedEvent {
  return {
    id: message.getId().getString(),
    type: message.getMetadataMap().get('type'),
    data: message.getData_asU8(),
  };
}

/** The server names no position when it confirms a repeat. */
export function successReply(request: any, position: number | undefined) {
  const success = new BatchAppendResp.Success();
  if (position)
    success.setPosition(
      new shared.AllStreamPosition().setCommitPosition(`${position}`).setPreparePosition(`${position}`),
    );
  return new BatchAppendResp().setCorrelationId(request.getCorrelationId()).setSuccess(success);
}

/** A `kind` is one word, such as "Timeout". The server's other errors are sentences with no details. */
export function errorReply(request: any, kind: string) {
  const type = kind.includes(' ') ? 'google.protobuf.Empty' : `event_store.client.${kind}`;
  const error = new status.Status()
    .setMessage(kind)
    .setDetails(new any.Any().setTypeUrl(`type.googleapis.com/${type}`));
  return new BatchAppendResp().setCorrelationId(request.getCorrelationId()).setError(error);
}

export function eventReply({ id, type, data, stream, revision, position }: LoggedEvent) {
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(id))
    .setStreamIdentifier(new shared.StreamIdentifier().setStreamName(new TextEncoder().encode(stream)))
    .setStreamRevision(`${revision}`)
    .setCommitPosition(`${position}`)
    .setPreparePosition(`${position}`)
    .setData(data);
  event.getMetadataMap().set('type', type).set('content-type', 'application/json');
  return new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(event));
}

export function checkpointReply({ position }: LoggedEvent) {
  return new ReadResp().setCheckpoint(
    new ReadResp.Checkpoint().setCommitPosition(`${position}`).setPreparePosition(`${position}`),
  );
}

export function notFoundReply() {
  return new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound());
}

export function gossipReply(leaderPort: number) {
  const leader = new gossip.MemberInfo()
    .setIsAlive(true)
    .setState(gossip.MemberInfo.VNodeState.LEADER)
    .setHttpEndPoint(new gossip.EndPoint().setAddress('127.0.0.1').setPort(leaderPort));
  return new gossip.ClusterInfo().setMembersList([leader]);
}
