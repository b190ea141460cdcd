import { Module } from '@nestjs/common';
import { ChangeControlHandler } from './change-control.command.js';
import { Control } from './control.js';
import { FreezesController } from './freezes.controller.js';

@Module({ controllers: [FreezesController], providers: [Control, ChangeControlHandler], exports: [Control] })
export class ControlModule {}
