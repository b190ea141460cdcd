import { createHmac } from 'node:crypto';
import { LIMITS } from '../../contract/index.js';

/** Consonants spell no words, and none looks like a digit. */
const LETTERS = 'BCDFGHJKLMNPQRSTVWXZ';
const BODY_LENGTH = 9;
const CHECK_LENGTH = 3;

/** As it is compared: people may type it in either case, with or without dashes. */
export const plainCode = (typed: string): string => typed.toUpperCase().replace(/[\s-]/g, '');

/**
 * The codes of `shiplock login`. Anyone may ask for one, so none is stored. Its first letters are derived from the
 * terminal's token, so only that terminal can use the confirmation. Its last letters show a typing mistake or an old
 * code. Both depend on a key, so no one can search for a token that fits a code which they have seen.
 */
export class LoginCodes {
  /** Those in which a code that is still good may have been made, the latest first. */
  private readonly minutes: readonly number[];

  constructor(
    private readonly key: string,
    now: number,
  ) {
    // It begins a minute ahead, since the replica that made the code may be a few milliseconds ahead.
    const next = Math.floor(now / 60_000) + 1;
    this.minutes = Array.from({ length: LIMITS.signInMinutes + 2 }, (_, age) => next - age);
  }

  issue(token: string): string {
    return this.codeOf(token, this.minutes[1]!).replace(/.{4}(?=.)/g, '$&-');
  }

  isCurrent(code: string): boolean {
    return this.minutes.some((minute) => code === this.withCheck(code.slice(0, BODY_LENGTH), minute));
  }

  belongsTo(code: string, token: string): boolean {
    return this.minutes.some((minute) => code === this.codeOf(token, minute));
  }

  private codeOf(token: string, minute: number): string {
    return this.withCheck(this.letters(`code ${minute} ${token}`, BODY_LENGTH), minute);
  }

  private withCheck(body: string, minute: number): string {
    return body + this.letters(`check ${minute} ${body}`, CHECK_LENGTH);
  }

  private letters(text: string, length: number): string {
    const digest = createHmac('sha256', this.key).update(text).digest();
    return Array.from(
      { length },
      (_, index) => LETTERS[digest.readUInt16BE(2 * index) % LETTERS.length],
    ).join('');
  }
}
