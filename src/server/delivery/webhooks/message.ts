import type { AuditItem, Deployment, WebhookMessage } from '../../../contract/index.js';
import { hashSecret } from '../../../runtime/ids.js';
import { deploymentAddress } from '../../../wording/index.js';
import type { Message } from '../outbound/receiver.js';
import { noticeText } from './notice-text.js';
import { slackLink } from './slack-markup.js';

/** It throws if the event is damaged. */
export function webhookMessage(item: AuditItem, deployment: Deployment | null, publicUrl?: string): Message {
  const link =
    publicUrl && deployment ? publicUrl + deploymentAddress(deployment.project, deployment.id) : null;
  const text = noticeText(item, deployment) + (link ? ` ${slackLink(link, 'Open in Shiplock')}` : '');
  const payload = {
    type: item.type,
    timestamp: item.at,
    text,
    link,
    data: item,
    deployment,
  } satisfies Record<keyof WebhookMessage, unknown>;
  return {
    // The number alone would come round again in another installation, or after an older backup is restored.
    id: `msg_${item.id}_${hashSecret(item.at + item.requestId).slice(0, 16)}`,
    payload,
  };
}
