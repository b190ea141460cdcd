import { fileURLToPath } from 'node:url';
import { parseAddress } from '../../src/store/eventstoredb/address.js';

describe('SHIPLOCK_EVENTSTORE_URL', () => {
  test.each([
    ['esdb://db', false, ['db:2113']],
    ['kurrentdb://db:1/?tls=false', false, ['db:1']],
    ['esdb+discover://db:1', true, ['db:1']],
    ['kurrentdb+discover://db:1?nodePreference=follower', true, ['db:1']],
    [' esdb://a:1,b,[::1]:3\n', true, ['a:1', 'b:2113', '[::1]:3']],
  ])('%j', (url, discover, hosts) => {
    const address = parseAddress(url);
    expect(address.discover).toBe(discover);
    expect(address.hosts.map(({ address, port }) => `${address}:${port}`)).toEqual(hosts);
  });

  test('uses TLS unless told otherwise, and takes credentials, an authority and a namespace', () => {
    const file = encodeURIComponent(fileURLToPath(import.meta.url));
    expect(parseAddress(`esdb://ops:p%40ss:w@rd@db?TlsCaFile=${file}&namespace=eu`)).toMatchObject({
      label: 'EventStoreDB at db:2113 (namespace "eu")',
      credentials: { username: 'ops', password: 'p@ss:w@rd' },
      tls: { insecure: false, rootCertificate: expect.any(Buffer) },
    });
  });

  test.each([
    ['https://ops:secret@db', 'write it as esdb://'],
    ['esdb://ops:secret', 'a host is not'],
    ['esdb://ops:secret@db:99999', 'a host is not'],
    ['esdb://ops:secret%@db', '%25'],
    ['esdb://ops:secret@db?namspace=eu', '"namspace" is not an option'],
    ['esdb://ops:secret@db?namespace=eu.west', 'namespace must be'],
    ['esdb://ops:secret@db?tls=maybe', 'tls must be true or false'],
    ['esdb://ops:secret@db?tlsVerifyCert=false', 'tlsCAFile'],
    ['esdb://ops:secret@db?tlsCAFile=missing.pem', 'missing.pem'],
  ])('%s is refused without showing the password', (url, reason) => {
    expect(() => parseAddress(url)).toThrow(reason);
    expect(() => parseAddress(url)).not.toThrow('secret');
  });
});
