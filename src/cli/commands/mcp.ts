import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Command } from 'commander';
import { createMcpServer } from '../../mcp/server.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { withExamples } from '../options.js';

export function define(command: Command): void {
  command
    .description(
      'Give an AI agent tools to publish, check and wait, over the Model Context Protocol on standard input and output.',
    )
    .option('--actor <name>', "the actor of its publishes; by default the name of the agent's MCP client");
  withExamples(command, 'SHIPLOCK_TOKEN=... shiplock mcp');
  withConnection(command, { patient: true, json: false }).action(
    (options: ConnectOptions & { actor?: string }) => {
      const shiplock = connect(options);
      const settings = { version: command.parent?.version() ?? '', actor: options.actor };
      serveStdio(() => createMcpServer(shiplock, settings));
    },
  );
}
