import type { Command } from 'commander';
import { withExamples } from '../options.js';
import { defineReview } from '../review.js';

export function define(command: Command): void {
  command.description('Decline a deployment that waits for approval, which cancels it.');
  withExamples(command, 'shiplock decline shop dep_mj3k0qkw8c01e77a94d2 --reason "not before the sale ends"');
  defineReview(command, 'decline');
}
