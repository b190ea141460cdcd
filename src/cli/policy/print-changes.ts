import type { NamedPolicy, PolicyChange } from '../../client/index.js';
import { policySettings } from '../../wording/index.js';
import { print, type Style } from '../output.js';

const STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '~': 'yellow' };

/** Each field as a line of YAML, so that no two different values look the same. */
function fieldLines(policy: NamedPolicy | null): Map<string, string> {
  return new Map(
    Object.entries(policySettings(policy)).map(([field, value]) => [
      field,
      `${field}: ${JSON.stringify(value)}`,
    ]),
  );
}

/** A change in the manner of a diff. */
export function printChange({ name, before, after }: PolicyChange): void {
  const [sign, verb] = !before ? ['+', 'add'] : !after ? ['-', 'remove'] : ['~', 'change'];
  print(`${sign} ${verb} ${name}`, STYLES[sign]);
  const [old, fresh] = [fieldLines(before), fieldLines(after)];
  for (const field of new Set([...fresh.keys(), ...old.keys()])) {
    const [was, is] = [old.get(field), fresh.get(field)];
    if (was === is) {
      print(`      ${is}`, 'dim');
      continue;
    }
    if (was) print(`    - ${was}`, 'red');
    if (is) print(`    + ${is}`, 'green');
  }
}
