import { existsSync } from 'node:fs';
import { readYaml, YamlError } from '../../config/read-yaml.js';
import { PolicyFile } from '../../contract/index.js';
import { CliError, EXIT } from '../exit.js';

export function readPolicyFile(file: string): PolicyFile {
  try {
    return readYaml(file, PolicyFile);
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new CliError(error.message, existsSync(file) ? EXIT.usage : EXIT.notFound);
  }
}
