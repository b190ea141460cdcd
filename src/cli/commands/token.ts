import { type Command, Option } from 'commander';
import type { Role, TokenInfo } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { futureTime, list, repeatable, withExamples } from '../options.js';
import { type Cell, printList, printResult, tell } from '../output.js';

interface CreateOptions extends ConnectOptions {
  readonly role: Role;
  readonly project?: string[];
  readonly environment?: string[];
  readonly expires?: string;
}

/** A comma can be part of a branch's name, and `fix,production` must not grant production. */
const environmentPatterns = repeatable((text) => [text]);

const COLUMNS: Record<string, (token: TokenInfo) => Cell> = {
  NAME: (token) => token.name,
  ROLE: (token) => token.role,
  EXPIRES: (token) => (token.expiresAt ? shortTime(token.expiresAt) : 'never'),
  CREATED: (token) => shortTime(token.createdAt),
  BY: (token) => token.createdBy,
  ENVIRONMENTS: (token) => token.environments?.join(' ') ?? '*',
  PROJECTS: (token) => token.projects?.join(' ') ?? '*',
};

export function define(command: Command): void {
  withExamples(
    command,
    "shiplock token create ci --role deployer -p 'shop*' -e staging --expires 90d",
    'shiplock token revoke ci',
  );

  const create = command
    .command('create')
    .description('Create a token and print it, once')
    .argument('<name>', 'its name in the audit log')
    .addOption(
      new Option('--role <role>', 'what it may do')
        .choices(['viewer', 'deployer', 'admin'] satisfies Role[])
        .makeOptionMandatory(),
    )
    .option('-p, --project <patterns>', 'only these projects', list)
    .option(
      '-e, --environment <pattern>',
      'only this environment; repeat it for several',
      environmentPatterns,
    )
    .option('--expires <time>', 'an ISO 8601 time, or a time from now such as 90d', futureTime);
  withConnection(create).action(async (name: string, options: CreateOptions) => {
    const { role, project: projects, environment: environments, expires: expiresAt } = options;
    const created = await connect(options).createToken({ name, role, projects, environments, expiresAt });
    if (!options.json) tell(`Created the ${created.role} token ${created.name}. It is shown only this once.`);
    if (environments?.some((pattern) => pattern.includes(',')))
      tell('A comma is part of the name of an environment. For several environments, repeat -e.', 'yellow');
    printResult(created, options, created.token);
  });

  withConnection(command.command('list').description('List tokens')).action(
    async (options: ConnectOptions) => {
      printList(await connect(options).listTokens(), options, COLUMNS, 'No tokens.');
    },
  );

  const revoke = command.command('revoke').description('Revoke a token').argument('<name>');
  withConnection(revoke).action(async (name: string, options: ConnectOptions) => {
    const revoked = await connect(options).revokeToken(name);
    printResult(revoked, options, `Token ${revoked.name} is revoked.`);
  });
}
