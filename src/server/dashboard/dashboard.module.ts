import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { AccessModule } from '../access/access.module.js';
import { DashboardController } from './dashboard.controller.js';
import { servePages } from './pages.js';
import { SignInController } from './sign-in.controller.js';
import { SignInLink } from './sign-in-link.js';

@Module({
  imports: [AccessModule],
  controllers: [DashboardController, SignInController],
  providers: [SignInLink],
})
export class DashboardModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().register(servePages);
  }
}
