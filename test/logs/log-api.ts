import { type Api, bodyOf, deploymentPath } from '../support/api.js';

export const logPath = (claim) => `${deploymentPath(claim.deployment)}/log`;

export const writeLog = (api: Api, claim, offset: number, text: string) =>
  api.send('POST', logPath(claim), { claimToken: claim.claimToken, offset, text });

/** All that the log holds now. */
export async function wholeLog(api: Api, claim) {
  let text = '';
  for (let offset = 0; ;) {
    const page = bodyOf(await api.get(`${logPath(claim)}?offset=${offset}`));
    if (page.next === offset) return text;
    text += page.text;
    offset = page.next;
  }
}
