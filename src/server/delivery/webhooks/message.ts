import type { AuditItem, Deployment, WebhookMessage } from '../../../contract/index.js';
import { hashSecret } from '../../../runtime/ids.js';
import { deploymentAddress } from '../../../wording/index.js';
import { logsCommand, NO_LOG } from '../../../wording/logs.js';
import type { Message } from '../outbound/receiver.js';
import { noticeText } from './notice-text.js';
import { quote, slackLink } from './slack-markup.js';

/** `hasLog` is given for the failure of a deployment that ran. It throws if the event is damaged. */
export function webhookMessage(
  item: AuditItem,
  deployment: Deployment | null,
  publicUrl?: string,
  hasLog?: boolean,
): Message {
  const link =
    publicUrl && deployment ? publicUrl + deploymentAddress(deployment.project, deployment.id) : null;
  const text =
    noticeText(item, deployment) +
    (deployment && hasLog !== undefined ? aboutOutput(deployment, hasLog) : '') +
    (link ? ` ${slackLink(link, 'Open in Shiplock')}` : '');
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

/** Never the output itself, since a chat channel has more readers than a log. */
function aboutOutput({ project, id, progress }: Deployment, hasLog: boolean): string {
  const lastProgress = progress ? ` Its last progress: ${quote(progress)}.` : '';
  // `quote` puts invisible spaces into a name such as shop.example, and the command would then not work.
  const command = logsCommand({ project, id });
  const isCopyable = quote(command) === `\`${command}\``;
  return `${lastProgress} ${hasLog ? `For its output, run ${quote(isCopyable ? command : 'shiplock logs')}.` : NO_LOG}`;
}
