/** What to type for the CLI. A server that `npm start` or `npx` runs has put no `shiplock` on the PATH. */
export function cliCommand(): string {
  return ['start', 'npx'].includes(process.env.npm_lifecycle_event ?? '') ? 'npx shiplock' : 'shiplock';
}
