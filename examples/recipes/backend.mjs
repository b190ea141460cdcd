// The Publish button of a hosting platform. Call it from the button, the second tab and the agent alike.
import { hasCode, Shiplock, ShiplockError } from 'shiplock/client';

const shiplock = new Shiplock({ url: process.env.SHIPLOCK_URL, token: process.env.SHIPLOCK_TOKEN });

/**
 * `deploy(deployment, { signal, progress })` is the platform's own work, and resolves with the app's URL.
 * Only the state `failed` deserves a failure email.
 */
export async function publishApp({ app, slug, version, user }, deploy) {
  try {
    const request = { slug, version, actor: user, source: 'button' };
    const result = await shiplock.withClaim(app, 'production', request, async (claim) => {
      claim.url = await deploy(claim.deployment, claim);
      return claim.url;
    });
    switch (result.outcome) {
      case 'succeeded':
      case 'unreported':
        return { state: 'published', url: result.value };
      case 'in_progress':
        return {
          state: 'publishing',
          deploymentId: result.deployment.id,
          hasYourChanges: result.sameVersion,
        };
      default:
        return { state: 'stopped', message: result.detail };
    }
  } catch (error) {
    if (hasCode(error, 'slug_taken')) return { state: 'rename', message: error.message };
    // Frozen, unreachable or misconfigured: nothing was deployed, and the app is not at fault.
    if (error instanceof ShiplockError) return { state: 'later', message: error.message };
    return { state: 'failed', message: error.message };
  }
}
