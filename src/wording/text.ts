/** A value from the input, quoted and cut short, for a message. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function sentence(phrase: string): string {
  return `${capitalized(phrase)}.`;
}
