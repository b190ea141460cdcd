const REDRAW_MS = 100;
const BAR_WIDTH = 20;

/** Runs `work` with a line on standard error that it can keep up to date. Only a terminal gets the line. */
export async function withProgress<Result>(
  work: (show: (text: string) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  if (!stderr.isTTY) return work(() => {});
  const draw = (text: string): boolean => stderr.write(`\r${text}\x1b[K`);
  let drawnAt = -Infinity;
  try {
    return await work((text) => {
      if (performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      draw(text);
    });
  } finally {
    draw('');
  }
}

/** `[#####---------------]` */
export function bar(done: number, total: number): string {
  return `[${'#'.repeat(Math.floor((BAR_WIDTH * done) / Math.max(total, done, 1))).padEnd(BAR_WIDTH, '-')}]`;
}
