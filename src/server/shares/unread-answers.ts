import { Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { SHARED_LIMITS } from './limits.js';
import { Shares } from './shares.js';

/** The system's buffers take an answer up to this size at once, whether its client reads or not. */
const BUFFERED_BY_SYSTEM = 32 * 1024;

/** Counts the answers that stay in memory because their clients have not taken them yet. */
@Injectable()
export class UnreadAnswers {
  private readonly shares = new Shares(SHARED_LIMITS.unreadBytes);
  private readonly listeners: (() => void)[] = [];

  hasRoom(token: string): boolean {
    return this.shares.hasRoom(token);
  }

  onTaken(listener: () => void): void {
    this.listeners.push(listener);
  }

  watch(fastify: FastifyInstance): void {
    fastify.addHook('onSend', ({ caller, raw: request }, { raw: response }, payload, done) => {
      const principal = caller?.principal;
      const isPipelined = !response.socket;
      const mayStay = typeof payload === 'string' && (isPipelined || payload.length > BUFFERED_BY_SYSTEM);
      if (principal && mayStay && !response.destroyed) {
        // Only reads wait for room. With pipelining, one connection could pile up the answers to anything else.
        if (isPipelined && !this.hasRoom(principal.name)) request.socket.destroy();
        const release = this.shares.take(principal.name, Buffer.byteLength(payload));
        response.once('close', () => {
          release();
          for (const listener of this.listeners) listener();
        });
      }
      done();
    });
  }
}
