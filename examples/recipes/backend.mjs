// The Publish button of a hosting platform. Call it from the button, the second tab and the agent alike.
import { hasCode, Shiplock, ShiplockError } from 'shiplock/client';

const shiplock = new Shiplock({ url: process.env.SHIPLOCK_URL, token: process.env.SHIPLOCK_TOKEN });

// A lock's holder is another app, of which this user must learn nothing.
const LOCK_IS_BUSY = { state: 'later', message: 'Publishing is not possible just now. Try again shortly.' };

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
        if (result.lock) return LOCK_IS_BUSY;
        // A task or a teardown publishes nothing, so its success must not be shown as this user's.
        return {
          state: result.deployment.kind === 'deploy' ? 'publishing' : 'busy',
          deploymentId: result.deployment.id,
          hasYourChanges: result.sameVersion,
        };
      default:
        return { state: 'stopped', message: result.detail };
    }
  } catch (error) {
    if (hasCode(error, 'publish_in_progress')) return LOCK_IS_BUSY;
    return { state: stateAfter(error), message: error.message };
  }
}

function stateAfter(error) {
  if (!(error instanceof ShiplockError)) return 'failed';
  // Nothing was deployed, and the app is not at fault.
  if (hasCode(error, 'slug_taken') || error.problem?.field === 'slug') return 'rename';
  if (error.passing || hasCode(error, 'environment_frozen', 'queue_full')) return 'later';
  // Waiting cures neither a bad name nor a bad token.
  return 'refused';
}
