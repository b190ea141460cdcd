import { shorten } from '../../../contract/index.js';

const LONGEST_QUOTE = 300;
const ZERO_WIDTH_SPACE = '\u200B';

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/**
 * Users' text as inline code in Slack's markup, on one line. Escaping stops `<!channel>` and `<url|label>`; the
 * invisible spaces stop what chat programs link or mention by themselves: `@here`, `https://…` and `example.com`.
 */
export function quote(text: string): string {
  const inert = shorten(text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim(), LONGEST_QUOTE)
    .replace(/[@#]|:(?=[\p{L}/])|\.(?=\p{L}{2})/gu, `$&${ZERO_WIDTH_SPACE}`)
    .replaceAll('`', "'");
  return `\`${escape(inert) || ' '}\``;
}

export function slackLink(url: string, label: string): string {
  return `<${escape(url)}|${label}>`;
}
