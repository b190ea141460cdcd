import { Client, type ClientOptions } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { useServer } from '../cli/fixture.js';
import { CLI } from '../support/process.js';
import { TcpProxy } from '../support/tcp-proxy.js';

/** A real server, and a real `shiplock mcp` that reaches it through a proxy, for the enclosing file. */
export function useAgent() {
  const t = useServer();
  const agents: Client[] = [];

  async function connect(variables: Record<string, string> = {}, options?: ClientOptions) {
    const client = new Client({ name: 'release-bot', version: '1' }, options);
    agents.push(client);
    const env = {
      SHIPLOCK_URL: fixture.proxy.url,
      SHIPLOCK_TOKEN: t.variables.SHIPLOCK_TOKEN!,
      SHIPLOCK_RETRY_FOR: '0',
      ...variables,
    };
    await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], env }));
    async function call(name: string, input: object = {}) {
      const {
        isError = false,
        structuredContent,
        content,
      }: any = await client.callTool({ name, arguments: { project: t.project, ...input } });
      return { isError, text: content[0].text, ...structuredContent };
    }
    return { client, call };
  }

  const fixture = {
    t,
    connect,
    proxy: undefined as unknown as TcpProxy,
    agent: undefined as unknown as Awaited<ReturnType<typeof connect>>,
    call: (name: string, input?: object) => fixture.agent.call(name, input),
  };
  beforeAll(async () => {
    fixture.proxy = await TcpProxy.start(t.server.url);
    fixture.agent = await connect();
  });
  afterAll(async () => {
    await Promise.all(agents.map((client) => client.close()));
    await fixture.proxy.close();
  });
  return fixture;
}
