import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { FeedController } from './feed/feed.controller.js';
import { Feeds } from './feed/feeds.js';
import { Tail } from './feed/tail.js';

@Module({
  imports: [AccessModule],
  controllers: [FeedController],
  providers: [Feeds, Tail],
})
export class DeliveryModule {}
