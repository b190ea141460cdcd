import type { Command } from 'commander';
import { connect, type ConnectOptions, withConnection } from '../connect.js';
import { shortTime } from '../describe.js';
import { printJson, printTable } from '../output.js';

export function define(command: Command): void {
  withConnection(command).action(async (options: ConnectOptions) => {
    const api = connect(options);
    const principal = await api.whoami();
    if (options.json) return printJson(principal);
    const { name, person, onBehalfOf, role, projects, environments, teams, expiresAt } = principal;
    const facts = {
      Server: api.url,
      Name: name,
      Person: person,
      'On behalf of': onBehalfOf,
      Role: role,
      Projects: projects?.join(' ') ?? '*',
      Environments: environments?.join(' ') ?? '*',
      Teams: teams?.join(' '),
      Expires: expiresAt ? shortTime(expiresAt) : 'never',
    };
    printTable(
      null,
      Object.entries(facts).flatMap(([label, fact]) => (fact ? [[label, fact]] : [])),
    );
  });
}
