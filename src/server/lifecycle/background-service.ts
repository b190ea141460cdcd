import type { OnApplicationBootstrap, OnModuleDestroy } from '@nestjs/common';
import type { Loop } from '../../runtime/loop.js';

/** A provider whose loop runs for as long as the app does. */
export abstract class BackgroundService implements OnApplicationBootstrap, OnModuleDestroy {
  protected abstract readonly loop: Loop;

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.loop.stop();
  }
}
