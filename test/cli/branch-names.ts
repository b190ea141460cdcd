/** Names that git accepts for a branch, and that would break out of a URL, a shell, a spreadsheet or a terminal. */
export const BRANCH_NAMES = [
  'fix/#42-login/größe',
  `=a,b%2f'"$(touch$IFS$DIR/ran)\`id\`<b>&;|!{x,y}\u202e\u200f`,
];
