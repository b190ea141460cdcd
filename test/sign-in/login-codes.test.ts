import { newSessionToken } from '../../src/contract/session-token.js';
import { LoginCodes, plainCode } from '../../src/server/sign-in/login-codes.js';
import { type Api, bodyOf } from '../support/api.js';
import { useSite } from './site.js';

const site = useSite();
const confirm = (person: Api, code: string) => person.send('POST', '/auth/login/confirm', { code });

async function newTerminal() {
  const api = site.as(newSessionToken());
  const { code } = bodyOf(await api.send('POST', '/auth/login/start'));
  return {
    api,
    code: code as string,
    poll: (asked = code) => api.send('POST', '/auth/login/poll', { code: asked }),
  };
}

test('a confirmed code gives one session, to its own terminal alone', async () => {
  const [person, another] = [await site.signIn('deployer'), await site.signIn('colleague')];
  const [terminal, onlooker] = [await newTerminal(), await newTerminal()];
  expect((await terminal.api.get('/v1/whoami')).status).toBe(401);
  for (const typed of [terminal.code, ` ${terminal.code.toLowerCase().replaceAll('-', '')} `])
    bodyOf(await confirm(person, typed));
  expect((await confirm(another, terminal.code)).status).toBe(403);
  expect((await onlooker.poll(terminal.code)).status).toBe(401);
  expect((await onlooker.poll()).body).toEqual({ confirmed: false });

  for (const answer of [await terminal.poll(), await terminal.poll()])
    expect(answer.body).toEqual({ confirmed: true });
  expect(bodyOf(await terminal.api.get('/v1/whoami'))).toMatchObject({
    person: 'deployer@example.com',
    teams: ['release'],
  });
  expect(bodyOf(await site.cluster.api.get('/v1/sessions')).items).toMatchObject([
    { terminals: 0 },
    { terminals: 1 },
  ]);

  // Or it could renew itself for ever.
  expect((await confirm(terminal.api, onlooker.code)).status).toBe(403);
  const personsToken = await site.cluster.api.withToken('admin', { person: 'deployer@example.com' });
  expect((await confirm(personsToken, onlooker.code)).status).toBe(401);
});

test('a code is good for ten minutes', async () => {
  const [person, terminal] = [await site.signIn('deployer'), await newTerminal()];
  site.cluster.clock.advance(600);
  bodyOf(await confirm(person, terminal.code));
  site.cluster.clock.advance(60);
  expect((await terminal.poll()).body.detail).toContain('not confirmed in time');
});

test('a mistyped or old code is refused', async () => {
  // The check letters let about one wrong code in 700 pass, so the key, the time and the token are fixed.
  const madeAt = Date.parse('2027-03-01T12:00:00Z');
  const code = plainCode(new LoginCodes('key', madeAt).issue('token'));
  const isCurrent = (typed: string, minutesLater = 0) =>
    new LoginCodes('key', madeAt + minutesLater * 60_000).isCurrent(typed);
  const mistyped = [...code].map(
    (letter, index) => code.slice(0, index) + (letter === 'B' ? 'C' : 'B') + code.slice(index + 1),
  );
  expect([code, ...mistyped].filter((typed) => isCurrent(typed))).toEqual([code]);
  expect([isCurrent(code, 10), isCurrent(code, 11)]).toEqual([true, false]);
  expect((await confirm(await site.signIn('deployer'), code.slice(1))).body.detail).toContain('mistyped');
});
