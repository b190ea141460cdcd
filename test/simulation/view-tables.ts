import { lines, type Row, type Statement } from './statement.js';

class Views {
  checkpoint = { position: '0', seq: 0 };
  readonly environments = new Map<string, Row>();
  readonly deployments = new Map<string, Row>();
  readonly snapshots = new Map<string, Row>();
  readonly samples = new Map<string, Row>();
  readonly slugs = new Map<string, Row>();
  readonly audit = new Map<string, Row>();

  copy(): Views {
    const tables = Object.entries(this).map(([name, table]) => [
      name,
      table instanceof Map ? new Map(table) : table,
    ]);
    return Object.assign(new Views(), Object.fromEntries(tables));
  }
}

/** The views of the simulated database, by schema, and the statements that write and read them. */
export class ViewTables {
  private schemas = new Map<string, Views>();

  views(schema: string) {
    return this.schemas.get(schema) ?? this.schemas.set(schema, new Views()).get(schema)!;
  }

  copy(schemas = this.schemas) {
    return new Map([...schemas].map(([name, views]) => [name, views.copy()]));
  }

  goBackTo(copy: Map<string, Views>) {
    this.schemas = this.copy(copy);
  }

  private write(change: (views: Views, values: any[], sql: string) => void): Statement {
    return (values, session, schema, sql) => {
      session.writes.push(() => change(this.views(schema), values, sql));
      return [];
    };
  }

  /** `merge` gives the row that results where one with the same key exists. */
  private insert(
    table: Exclude<keyof Views, 'checkpoint'>,
    key: string[],
    merge: (old: Row, row: Row) => Row,
  ) {
    return this.write((views, values, sql) => {
      const names = /\((.*?)\)/.exec(sql)![1]!.split(', ');
      const columns = values.map((value) => (Array.isArray(value) ? value : value.split('\n')));
      columns[0]!.forEach((_: unknown, n: number) => {
        const row = Object.fromEntries(names.map((name, column) => [name, columns[column][n]]));
        const id = key.map((name) => row[name]).join(' ');
        const old = views[table].get(id);
        views[table].set(id, old ? merge(old, row) : row);
      });
    });
  }

  private wholeEnvironment(schema: string, place: string) {
    const { environments, deployments } = this.views(schema);
    const row = environments.get(place);
    if (!row) return [];
    const ids: string[] = row.deployment_ids.split(' ').filter(Boolean);
    return [{ body: `[${[row.body.slice(1, -1), ...ids.map((id) => deployments.get(id)?.body)].join()}]` }];
  }

  readonly statements: [RegExp, Statement][] = [
    [
      /update \w+\.checkpoint/,
      this.write((views, [position, seq]) => (views.checkpoint = { position, seq })),
    ],
    // An event written twice must show.
    [/into \w+\.audit/, this.insert('audit', ['seq'], (old) => ({ ...old, isDoubled: true }))],
    [
      /into \w+\.deployments/,
      this.insert('deployments', ['id'], (old, { status, awaits_approval, body }) => ({
        ...old,
        status,
        awaits_approval,
        body,
      })),
    ],
    [/into \w+\.samples/, this.insert('samples', ['seq', 'measure'], (old) => ({ ...old, isDoubled: true }))],
    [/into \w+\.slugs/, this.insert('slugs', ['slug'], (_, row) => row)],
    [
      /^select seq, type, at, body from \w+\.audit_decisions/,
      ([after], _, schema, sql) =>
        [...this.views(schema).audit.values()]
          .filter(({ seq, type }) => Number(seq) > after && sql.includes(`'${type}'`))
          .map((row) => ({ ...row, seq: Number(row.seq), at: new Date(row.at) })),
    ],
    [/into \w+\.snapshots/, this.insert('snapshots', ['project', 'environment', 'segment'], (old) => old)],
    [/into \w+\.environments/, this.insert('environments', ['project', 'environment'], (_, row) => row)],
    [
      /\.deployments where id = any/,
      ([ids], _, schema) => ids.flatMap((id: string) => this.views(schema).deployments.get(id) ?? []),
    ],
    [
      /\.deployments\s+where project = \$1 and environment = \$2 and version/,
      ([project, environment, version], _, schema) => {
        const wanted = Object.entries({ project, environment, version, kind: 'deploy', status: 'succeeded' });
        const rows = [...this.views(schema).deployments.values()];
        return rows.filter((row) => wanted.every(([column, value]) => row[column] === value)).slice(-1);
      },
    ],
    [
      /\.environments where project = ref\.project/,
      ([projects, names], _, schema, sql) =>
        lines(projects).flatMap((project, n) => {
          const place = `${project} ${lines(names)[n]}`;
          const isOutline = sql.startsWith('select found.body ');
          return isOutline
            ? (this.views(schema).environments.get(place) ?? [])
            : this.wholeEnvironment(schema, place);
        }),
    ],
    [
      /^select project, environment from \w+\.environments/,
      (_values, _, schema, sql) =>
        [...this.views(schema).environments.values()]
          .filter(({ busy }) => !sql.includes('where busy') || /^t/.test(busy))
          .map(({ project, environment }) => ({ project, environment })),
    ],
    [
      /\.environments where due_at <=/,
      ([, now], _, schema) =>
        [...this.views(schema).environments]
          .filter(([, row]) => Date.parse(row.due_at) <= (now === 'infinity' ? Infinity : Date.parse(now)))
          .flatMap(([place]) => this.wholeEnvironment(schema, place)),
    ],
  ];
}
