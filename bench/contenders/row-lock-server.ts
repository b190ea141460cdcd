import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { Body, Controller, HttpCode, Module, Param, Post, Res } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import pg from 'pg';

/* The baseline: one prepared conditional statement per call, and no history, authentication, validation or log. */

const { DATABASE_URL, PORT, POOL_SIZE = '16', LOOK_FIRST } = process.env;
const pool = DATABASE_URL
  ? new pg.Pool({ connectionString: DATABASE_URL, max: Number(POOL_SIZE), idleTimeoutMillis: 0 })
  : undefined;

// The upsert locks the row even when it loses. Looking first makes a refusal a mere read, which leaves no trace.
const UNLESS_HELD =
  'where not exists (select from locks where project = $1 and environment = $2 and expires_at > now())';
const CLAIM = `
  insert into locks select $1, $2, $3, $4, $5, 1, now() + interval '300 s' ${LOOK_FIRST ? UNLESS_HELD : ''}
  on conflict (project, environment) do update
  set token = $3, version = $4, actor = $5, fence = locks.fence + 1, expires_at = excluded.expires_at
  where locks.expires_at <= now()
  returning fence`;
const HELD = 'where project = $1 and environment = $2 and token = $3';
const RENEW = `update locks set expires_at = now() + interval '300 s' ${HELD}`;
const RELEASE = `update locks set token = null, expires_at = '-infinity' ${HELD}`;

interface Place {
  project: string;
  environment: string;
}

const heldInMemory = new Set<string>();

/** Without a database it stores nothing, and shows the most that Nest and Fastify allow. */
async function run(
  name: string,
  text: string,
  values: string[],
): Promise<Pick<pg.QueryResult, 'rows' | 'rowCount'>> {
  if (pool) return pool.query({ name, text, values });
  const project = values[0]!;
  if (name === 'claim' && heldInMemory.has(project)) return { rows: [], rowCount: 0 };
  if (name === 'release') heldInMemory.delete(project);
  else heldInMemory.add(project);
  return { rows: [{ fence: 1 }], rowCount: 1 };
}

async function whileHeld(
  name: string,
  text: string,
  place: Place,
  claimToken: string,
  reply: FastifyReply,
): Promise<object> {
  const { rowCount } = await run(name, text, [place.project, place.environment, claimToken]);
  if (rowCount === 0) reply.code(409);
  return { granted: rowCount === 1 };
}

@Controller(':project/:environment')
class LockController {
  @Post('publish')
  async publish(
    @Param() place: Place,
    @Body() body: { version: string; actor: string },
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    const claimToken = randomUUID();
    const values = [place.project, place.environment, claimToken, body.version, body.actor];
    const [claim] = (await run('claim', CLAIM, values)).rows;
    if (claim) return { claimToken, fence: claim.fence };
    reply.code(409);
    return { code: 'publish_in_progress' };
  }

  @Post('heartbeat')
  @HttpCode(200)
  heartbeat(
    @Param() place: Place,
    @Body('claimToken') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    return whileHeld('renew', RENEW, place, token, reply);
  }

  @Post('complete')
  @HttpCode(200)
  complete(
    @Param() place: Place,
    @Body('claimToken') token: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<object> {
    return whileHeld('release', RELEASE, place, token, reply);
  }
}

@Module({ controllers: [LockController] })
class LockModule {}

await pool?.query(`
  create table locks (
    project text, environment text, token text, version text, actor text, fence int, expires_at timestamptz,
    primary key (project, environment)
  ) with (fillfactor = 70)`);
const adapter = new FastifyAdapter({ skipMiddie: true });
adapter.getInstance().get('/ready', () => 'ok');
await (await NestFactory.create(LockModule, adapter, { logger: false })).listen(Number(PORT), '127.0.0.1');
