import { Module } from '@nestjs/common';
import { WorkersController } from './workers.controller.js';
import { Workers } from './workers.js';

@Module({ controllers: [WorkersController], providers: [Workers], exports: [Workers] })
export class WorkersModule {}
