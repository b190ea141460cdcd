// In the client package, this file stands in for every module of the server.
import { CliError } from './exit.js';

throw new CliError(
  'This command needs the server, and only the client is installed. To get the server, run `npm start` in a clone of Shiplock, or `npm ci && npm pack` there for a tarball to install.',
);
