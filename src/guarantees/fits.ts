/** Whether a name fits a pattern in which `*` stands for any text. The checkers do not borrow the rules' own test. */
export function fits(pattern: string, name: string): boolean {
  let [inPattern, inName, star, takenByStar] = [0, 0, -1, 0];
  while (inName < name.length) {
    if (pattern[inPattern] === '*') [star, takenByStar] = [inPattern++, inName];
    else if (pattern[inPattern] === name[inName]) [inPattern, inName] = [inPattern + 1, inName + 1];
    else if (star < 0) return false;
    else [inPattern, inName] = [star + 1, ++takenByStar];
  }
  while (pattern[inPattern] === '*') inPattern++;
  return inPattern === pattern.length;
}
