/** Has the browser download text as a file. */
export function saveFile(name: string, parts: string[]): void {
  const link = document.createElement('a');
  link.download = name;
  link.href = URL.createObjectURL(new Blob(parts));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
