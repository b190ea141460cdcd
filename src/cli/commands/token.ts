import { type Command, Option } from 'commander';
import type { Role, TokenInfo } from '../../client/index.js';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { futureTime, list, repeatable, seconds, withExamples } from '../options.js';
import { type Cell, printList, printResult, tell } from '../output.js';

interface CreateOptions extends ConnectOptions {
  readonly role: Role;
  readonly project?: string[];
  readonly environment?: string[];
  readonly expires?: string;
  readonly team?: string[];
  readonly person?: string;
}

interface RotateOptions extends ConnectOptions {
  readonly overlap?: number;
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
  PERSON: (token) => token.person ?? '',
  TEAMS: (token) => token.teams?.join(' ') ?? '',
  ENVIRONMENTS: (token) => token.environments?.join(' ') ?? '*',
  PROJECTS: (token) => token.projects?.join(' ') ?? '*',
};

export function define(command: Command): void {
  withExamples(
    command,
    "shiplock token create ci --role deployer -p 'shop*' -e staging --expires 90d",
    'shiplock token rotate ci --overlap 1h',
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
    .option('--team <names>', 'the teams that it is in, for policies', list)
    .option('--person <name>', 'whose token it is; it can then approve as that person')
    .option('--expires <time>', 'an ISO 8601 time, or a time from now such as 90d', futureTime);
  withConnection(create).action(async (name: string, options: CreateOptions) => {
    const {
      role,
      project: projects,
      environment: environments,
      expires: expiresAt,
      team: teams,
      person,
    } = options;
    const body = { name, role, projects, environments, expiresAt, teams, person };
    const created = await connect(options).createToken(body);
    if (!options.json) tell(`Created the ${created.role} token ${created.name}. It is shown only this once.`);
    if (environments?.some((pattern) => pattern.includes(',')))
      tell('A comma is part of the name of an environment. For several environments, repeat -e.', 'yellow');
    printResult(created, options, created.token);
  });

  withConnection(command.command('list').description('List tokens')).action(
    async (options: ConnectOptions) => {
      await printList(await connect(options).listTokens(), options, COLUMNS, 'No tokens.');
    },
  );

  const rotate = command
    .command('rotate')
    .description('Give a token a new secret and print it, once. The old one works until the overlap ends.')
    .argument('<name>')
    .option('--overlap <duration>', 'how long the old secret still works, by default a day', seconds)
    .option('--expires <time>', 'a new expiry, by default the present one', futureTime);
  withConnection(rotate).action(async (name: string, options: RotateOptions) => {
    const body = { overlapSeconds: options.overlap, expiresAt: options.expires };
    const rotated = await connect(options).rotateToken(name, body);
    if (!options.json) {
      const expiry = rotated.expiresAt ? ` It expires at ${shortTime(rotated.expiresAt)}.` : '';
      tell(`Rotated the token ${rotated.name}. The new secret is shown only this once.${expiry}`);
      tell(`The old secret works until ${shortTime(rotated.previousExpiresAt!)}.`);
    }
    printResult(rotated, options, rotated.token);
  });

  const revoke = command.command('revoke').description('Revoke a token').argument('<name>');
  withConnection(revoke).action(async (name: string, options: ConnectOptions) => {
    const revoked = await connect(options).revokeToken(name);
    printResult(revoked, options, `Token ${revoked.name} is revoked.`);
  });
}
