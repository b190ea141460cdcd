/** The incidents in `examples/`. All are reconstructions, as the notes at the top of each file say. */
export const EXAMPLES = [
  { file: 'triple-publish.csv', title: 'Three publishes in 84 ms: a first publish' },
  { file: 'triple-republish.csv', title: 'Three publishes in 84 ms: an app that is live' },
  { file: 'crashed-holder.csv', title: 'A holder that crashed' },
  { file: 'slow-build.csv', title: 'A slow build against a fixed 60 s lock' },
] as const;
