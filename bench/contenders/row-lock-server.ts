import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { Body, Controller, HttpCode, Module, Param, Post, Res } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyReply } from 'fastify';
import pg from 'pg';
import { CLAIM, CLAIM_UNLESS_HELD, CREATE_TABLE, RELEASE, RENEW } from './row-lock-sql.js';

/* The baseline: one prepared conditional statement per call, and no history, authentication, validation or log. */

const { DATABASE_URL, PORT, POOL_SIZE = '16', LOOK_FIRST } = process.env;
const pool = DATABASE_URL
  ? new pg.Pool({ connectionString: DATABASE_URL, max: Number(POOL_SIZE), idleTimeoutMillis: 0 })
  : undefined;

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
    const [claim] = (await run('claim', LOOK_FIRST ? CLAIM_UNLESS_HELD : CLAIM, values)).rows;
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

await pool?.query(CREATE_TABLE);
const adapter = new FastifyAdapter({ skipMiddie: true });
adapter.getInstance().get('/ready', () => 'ok');
await (await NestFactory.create(LockModule, adapter, { logger: false })).listen(Number(PORT), '127.0.0.1');
