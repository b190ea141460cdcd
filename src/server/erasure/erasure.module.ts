import { Module } from '@nestjs/common';
import { ControlModule } from '../control/control.module.js';
import { PublishingModule } from '../publishing/publishing.module.js';
import { EraseProjectHandler } from './erase-project.command.js';
import { Eraser } from './eraser.js';
import { ErasureController } from './erasure.controller.js';

@Module({
  imports: [ControlModule, PublishingModule],
  controllers: [ErasureController],
  providers: [Eraser, EraseProjectHandler],
})
export class ErasureModule {}
