import { z } from 'zod';
import { EnvironmentPattern, Name, Pattern, Reason, Time, TimeInput } from './fields.js';
import { LIMITS } from './limits.js';
import { RecoveryCause } from './recovery.js';

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
    return true;
  } catch {
    return false;
  }
}

/** `Intl` takes some abbreviations, and reads BST as Bangladesh and IST as India. An offset ignores summer time. */
function isAbbreviationOrOffset(timeZone: string): boolean {
  return /^(?!utc$)[a-z]{3}$|^[+\-−]/i.test(timeZone);
}

export const TimeZone = z
  .string()
  .max(64)
  .refine((timeZone) => !isAbbreviationOrOffset(timeZone), {
    error:
      'must be UTC or a name such as Europe/London, since an abbreviation or an offset can mean several zones',
    abort: true,
  })
  .refine(isTimeZone, 'is not a known time zone; use a name such as Europe/Berlin');

/** A deployer's freeze is stored as `PRINCIPAL/NAME`, so the whole is longer than one name. */
export const FreezeName = z
  .string()
  .trim()
  .toLowerCase()
  .max(2 * LIMITS.nameLength + 1, `must be at most ${2 * LIMITS.nameLength + 1} characters`)
  .superRefine((name, context) => {
    const cut = name.length > LIMITS.nameLength ? name.lastIndexOf('/') : -1;
    for (const part of cut < 0 ? [name] : [name.slice(0, cut), name.slice(cut + 1)])
      for (const { message } of Name.safeParse(part).error?.issues ?? []) context.addIssue(message);
  });

const WeekTime = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^(mon|tue|wed|thu|fri|sat|sun) ([01]\d|2[0-3]):[0-5]\d$/,
    'must be a day and a time, such as "fri 16:00"',
  );

export const WeeklyWindow = z
  .strictObject({
    from: WeekTime,
    until: WeekTime,
    timeZone: TimeZone,
  })
  .refine((window) => window.from !== window.until, { path: ['until'], error: 'must differ from "from"' });
export type WeeklyWindow = z.infer<typeof WeeklyWindow>;

export const FreezeBody = z
  .strictObject({
    reason: Reason,
    project: Pattern.default('*'),
    environment: EnvironmentPattern.default('*'),
    from: TimeInput.optional(),
    until: TimeInput.optional(),
    weekly: WeeklyWindow.optional(),
    allowRollbacks: z.boolean().optional().describe('Lets rollbacks pass. Default false.'),
  })
  .refine((body) => !body.from || !body.until || body.from < body.until, {
    path: ['until'],
    error: 'must be after "from"',
  })
  .refine((body) => !body.weekly || (!body.from && !body.until), {
    path: ['weekly'],
    error: 'cannot be combined with "from" or "until"',
  });
export type FreezeBody = z.infer<typeof FreezeBody>;

export const Freeze = z
  .object({
    name: z.string(),
    reason: z.string(),
    project: z.string(),
    environment: z.string(),
    from: Time.nullable(),
    until: Time.nullable(),
    weekly: z.object({ from: z.string(), until: z.string(), timeZone: z.string() }).nullable(),
    allowRollbacks: z.boolean(),
    by: z.string(),
    setAt: Time,
  })
  .meta({ id: 'Freeze' });
export type Freeze = z.infer<typeof Freeze>;

export const FreezeAnswer = z.object({ freeze: Freeze.extend({ active: z.boolean() }) });
export type FreezeAnswer = z.infer<typeof FreezeAnswer>;

export const ListedFreeze = FreezeAnswer.shape.freeze.extend({
  mayLift: z.boolean().describe('Whether the calling token may lift or replace it.'),
});
export type ListedFreeze = z.infer<typeof ListedFreeze>;

export const FreezeList = z.object({ items: z.array(ListedFreeze) });
export type FreezeList = z.infer<typeof FreezeList>;

/** A freeze in force on one environment, the hold that an abandoned deployment left on it, or a recovery's pause. */
export const ActiveFreeze = z
  .object({
    name: z.string(),
    reason: z.string(),
    by: z.string(),
    until: Time.nullable(),
    deploymentId: z.string().nullable().describe('For a hold: the deployment to force-release.'),
    allowRollbacks: z.literal(true).optional().describe('Present if rollbacks pass it.'),
    recovery: RecoveryCause.optional().describe(
      'Present for the pause after lost history, which nothing passes.',
    ),
  })
  .meta({ id: 'ActiveFreeze' });
export type ActiveFreeze = z.infer<typeof ActiveFreeze>;
