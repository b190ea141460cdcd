// An orchestrator that Shiplock calls: point the server's SHIPLOCK_ORCHESTRATOR_URL at it, and replace `deploy`.
// It needs SHIPLOCK_TOKEN (a deployer's) and the server's SHIPLOCK_ORCHESTRATOR_SECRET.
import { createServer } from 'node:http';
import { hostname } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode, Shiplock } from 'shiplock/client';
import { Webhook } from 'standardwebhooks';

const { SHIPLOCK_URL = 'http://127.0.0.1:7400', SHIPLOCK_TOKEN, SHIPLOCK_ORCHESTRATOR_SECRET } = process.env;
const { HOST = '127.0.0.1', PORT = '7401' } = process.env;
const LARGEST_BODY = 256 * 1024;

if (!SHIPLOCK_TOKEN || !SHIPLOCK_ORCHESTRATOR_SECRET) {
  console.error('Set SHIPLOCK_TOKEN and SHIPLOCK_ORCHESTRATOR_SECRET.');
  process.exit(1);
}
const shiplock = new Shiplock({ url: SHIPLOCK_URL, token: SHIPLOCK_TOKEN });
const signatures = new Webhook(SHIPLOCK_ORCHESTRATOR_SECRET);

/** Your deploy. Throw to fail it, and stop when `claim.signal` aborts. */
async function deploy(claim) {
  const { project, environment, fence } = claim.deployment;
  console.log(`Deploying ${project} to ${environment} with fence ${fence}`);
  await claim.progress('Building');
  await sleep(200, undefined, { signal: claim.signal });
}

async function run(deployment) {
  try {
    // A dispatch can come twice, or reach two orchestrators. Only the first to start it gets to deploy.
    const { outcome } = await shiplock.withStart(deployment, { holder: hostname() }, deploy);
    console.log(`${deployment.id}: ${outcome}`);
  } catch (error) {
    if (hasCode(error, 'already_started', 'claim_lost')) console.log(`${deployment.id}: not ours to run`);
    else console.error(`${deployment.id}: ${error.message}`);
  }
}

const server = createServer(async (request, response) => {
  // Anyone may call, so the size is checked before the body is read and the signature before it is used.
  if (!(Number(request.headers['content-length']) <= LARGEST_BODY)) return response.writeHead(400).end();
  let dispatch;
  try {
    dispatch = signatures.verify(await buffer(request), request.headers);
  } catch {
    return response.writeHead(401).end();
  }
  response.writeHead(202).end();
  await run(dispatch.deployment);
});

server.listen(Number(PORT), HOST, () => console.log(`Listening on http://${HOST}:${server.address().port}`));
// Deploys under way finish first. Dispatches that find no one are repeated.
process.once('SIGTERM', () => server.close());
