import { DatabaseUnavailableError } from '../../database/database.js';
import { StoreUnavailableError } from '../errors.js';

export function asStoreError(error: unknown): unknown {
  return error instanceof DatabaseUnavailableError
    ? new StoreUnavailableError(error.message, { cause: error })
    : error;
}
