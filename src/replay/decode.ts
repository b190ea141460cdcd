import { InputError } from './input-error.js';

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(
      'It is not UTF-8 text. A workbook (.xlsx or .ods) cannot be read, nor can text in Windows-1252 or UTF-16. ' +
        'In a spreadsheet, save it as "CSV UTF-8". In PowerShell, write it with Out-File -Encoding utf8.',
    );
  }
}
