import gossip from '@eventstore/db-client/generated/gossip_pb.js';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import streams from '@eventstore/db-client/generated/streams_pb.js';
import type { LoggedEvent, ProposedEvent } from './log.js';

const { AppendResp, BatchAppendResp, ReadResp } = streams;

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

export function appendReply(revision: number | undefined) {
  return revision === undefined
    ? new AppendResp().setWrongExpectedVersion(new AppendResp.WrongExpectedVersion())
    : new AppendResp().setSuccess(new AppendResp.Success().setCurrentRevision(`${revision}`));
}

export function batchReply(request: any, revision: number) {
  return new BatchAppendResp()
    .setCorrelationId(request.getCorrelationId())
    .setSuccess(new BatchAppendResp.Success().setCurrentRevision(`${revision}`));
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
