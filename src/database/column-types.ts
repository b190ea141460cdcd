import pg from 'pg';

/** How both adapters read columns. Kept apart from `pg`'s global table, which the whole process shares. */
export const columnTypes = new pg.TypeOverrides();
columnTypes.setTypeParser(pg.types.builtins.INT8, Number);
