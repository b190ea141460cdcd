import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { useServer } from './fixture.js';

const t = useServer();

describe('bad input gives one line, and claims and runs nothing', () => {
  async function expectRefusal(args: string[], variables: object, code: number, words: RegExp) {
    const exit = await t.cli(['run', t.project, '--retry-for', '0', ...args], { ...variables });
    expect(exit).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(/^shiplock: .+\n$/) });
    expect(exit.stderr).toMatch(words);
    expect(await t.latest()).toBeUndefined();
  }
  const echo = ['--', 'echo', 'deployed'];

  test.each([
    ['no command', [], {}, 64, /after --/],
    ['no dashes', ['echo', 'deployed'], {}, 64, /after --/],
    ['an unknown command', ['--', 'no-such-command'], {}, 127, /not found: no-such-command/],
    ['a reason with no rollback', ['--reason', 'bad', ...echo], {}, 64, /--reason needs --rollback/],
    ['an unknown option', ['--leas', '5', ...echo], {}, 64, /--leas/],
    ['a lease that is no duration', ['--lease', 'soon', ...echo], {}, 64, /--lease/],
    ['contradictory choices', ['--debounce', '5', ...echo], {}, 64, /debounceSeconds/],
    ['no URL scheme', echo, { SHIPLOCK_URL: 'localhost:7400' }, 64, /SHIPLOCK_URL/],
    ['a wrong token', echo, { SHIPLOCK_TOKEN: 'wrong' }, 77, /token/],
    ['a token of two lines', echo, { SHIPLOCK_TOKEN: 'a\nb' }, 77, /token/],
  ])('%s', (_, ...rest) => expectRefusal(...rest));

  test('a file that is not executable', async () => {
    writeFileSync(join(t.directory, 'deploy.sh'), 'echo deployed');
    await expectRefusal(['--', join(t.directory, 'deploy.sh')], {}, 126, /not executable/);
  });

  test('another service, and then none', async () => {
    const other = createServer((_, response) => response.end('{"granted":true}')).listen(0, '127.0.0.1');
    await once(other, 'listening');
    const variables = { SHIPLOCK_URL: `http://127.0.0.1:${(other.address() as AddressInfo).port}` };
    await expectRefusal(echo, variables, 69, /not Shiplock's/).finally(() => other.close());
    await expectRefusal(echo, variables, 69, /Cannot reach.*ECONNREFUSED/);
  });
});
