import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import type { AnyEvent } from '../../domain/index.js';
import { EventStore } from '../../store/event-store.js';
import { Uptime } from '../clock/uptime.js';
import { Log } from '../observability/log.js';
import { HistoryGate } from '../recovery/history-gate.js';
import { StreamFairnessLock } from './fairness-lock.js';
import { StreamReader } from './stream-reader.js';
import { StreamWriter, type WriterOptions } from './stream-writer.js';

/** Makes the writer of each kind of stream, on this replica's store. */
@Injectable()
export class Writers {
  private readonly fairnessLock: StreamFairnessLock;

  constructor(
    private readonly store: EventStore,
    private readonly database: Database,
    private readonly uptime: Uptime,
    private readonly gate: HistoryGate,
    private readonly log: Log,
  ) {
    this.fairnessLock = new StreamFairnessLock(database);
  }

  create<State, Event extends AnyEvent>(
    options: Omit<
      WriterOptions<State, Event>,
      'store' | 'reader' | 'fairnessLock' | 'epoch' | 'onFailingWrites'
    >,
  ): StreamWriter<State, Event> {
    const reader = new StreamReader(options.definition, this.store, this.database, (err) =>
      this.log.warn({ err }, 'could not save a snapshot'),
    );
    return new StreamWriter({
      ...options,
      store: this.store,
      reader,
      fairnessLock: this.fairnessLock,
      epoch: (deadline) => this.gate.epoch(deadline),
      onFailingWrites: () => this.uptime.noteFailingWrites(),
    });
  }
}
