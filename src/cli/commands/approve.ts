import type { Command } from 'commander';
import { withExamples } from '../options.js';
import { defineReview } from '../review.js';

export function define(command: Command): void {
  command.description('Approve a deployment. You must be a person, and not the one who asked for it.');
  withExamples(command, 'shiplock approve shop', 'shiplock approve shop dep_mj3k0qkw8c01e77a94d2');
  defineReview(command, 'approve');
}
