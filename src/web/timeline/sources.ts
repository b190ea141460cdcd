import type { Shiplock } from '../../client/index.js';
import { decodeText } from '../../replay/decode.js';
import { EXAMPLES } from '../../replay/examples.js';
import { checkSize } from '../../replay/input-limits.js';
import { serverTime } from '../live/clock.js';
import type { Params } from '../ui/address.js';

const DEFAULT_WINDOW_MS = 24 * 3_600_000;

const texts = import.meta.glob<string>('../../../examples/*.csv', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const BUNDLED = EXAMPLES.map(({ file, title }) => ({
  name: file.replace(/\.csv$/, ''),
  title,
  text: texts[`../../../examples/${file}`] ?? '',
}));

/** The start of a project's window when none is given, to the second. */
export function defaultSince(until: string): string {
  const end = Date.parse(until) || serverTime();
  return new Date(end - (end % 1000) - DEFAULT_WINDOW_MS).toISOString();
}

/** Where an incident comes from. */
export interface Source {
  readonly key: unknown[];
  readonly title: string;
  read(api: Shiplock, signal: AbortSignal): Promise<string> | string;
}

export function sourceOf(
  { example, project, environment, since, until, file: fileName }: Params,
  file: File | null,
): Source | null {
  const bundled = BUNDLED.find(({ name }) => name === example);
  if (bundled) return { key: [example], title: bundled.title, read: () => bundled.text };
  if (file && file.name === fileName) {
    const read = async (): Promise<string> => {
      checkSize(file.size);
      return decodeText(new Uint8Array(await file.arrayBuffer()));
    };
    return { key: [file.name, file.size, file.lastModified], title: file.name, read };
  }
  if (!project) return null;
  return {
    key: [project, environment, since, until],
    title: environment ? `${project} in ${environment}` : project,
    async read(api, signal) {
      let text = '';
      for await (const piece of api.exportIncident(project, { environment, since, until }, { signal }))
        checkSize((text += piece).length);
      return text;
    },
  };
}
