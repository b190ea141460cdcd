/** A transaction's writes, which others see once it commits. */
export class Session {
  readonly writes: (() => void)[] = [];
  isOpen = true;
}

export type Row = Record<string, any>;

/** The answer to a statement that must wait for a lock. */
export const BLOCKED = Symbol('blocked');

export type Statement = (
  values: any[],
  session: Session,
  schema: string,
  sql: string,
) => object[] | typeof BLOCKED;

export const lines = (text: string) => (text ? text.split('\n') : []);
