import type { ReactNode } from 'react';

/** Anyone's URL. Only a web address becomes a link. */
export function OutsideLink({ url }: { url: string }): ReactNode {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return url;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      {url.replace(/^https:\/\//, '')}
    </a>
  );
}
