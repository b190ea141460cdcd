import type { Command } from 'commander';

/** A command's file gives it its arguments, options and action. */
type Entry = [summary: string, load: () => Promise<{ define: (command: Command) => void }>];

/** Every command, by its heading in the help. Only the file of the one that is called is loaded. */
export const COMMANDS: Record<string, Record<string, Entry>> = {
  Deploy: {
    run: ['Run a deploy command under a claim', () => import('./run.js')],
    claim: ['Claim an environment for several CI jobs', () => import('./claim.js')],
    release: ['End such a claim, and say how it went', () => import('./release.js')],
    progress: ['Report progress from inside a deploy command', () => import('./progress.js')],
    publish: ['Ask a worker or an orchestrator to deploy', () => import('./publish.js')],
    rollback: ['Deploy an earlier success again', () => import('./rollback.js')],
    worker: ['Run a command for each published deployment', () => import('./worker.js')],
    mcp: ['Serve tools for an AI agent', () => import('./mcp.js')],
    cancel: ['End a waiting deployment, or ask a running one to stop', () => import('./cancel.js')],
    approve: ['Approve a deployment that waits for a person', () => import('./approve.js')],
    decline: ['Decline a deployment that waits for a person', () => import('./decline.js')],
  },
  Look: {
    status: ['Show what is live, running and waiting', () => import('./status.js')],
    dashboard: ['Print a link that signs you in to the dashboard', () => import('./dashboard.js')],
    watch: ['Follow a deployment until it ends', () => import('./watch.js')],
    logs: ["Print or follow a deployment's output", () => import('./logs.js')],
    deployments: ['List deployments', () => import('./deployments.js')],
    stats: ['Show how often deploys run, fail and wait', () => import('./stats.js')],
    approvals: ['List the deployments that wait for approval', () => import('./approvals.js')],
    audit: ['List events: every request, claim and rejection', () => import('./audit.js')],
    locks: ['List named locks, with their holders and waiters', () => import('./locks.js')],
    freezes: ['List present and future freezes', () => import('./freezes.js')],
  },
  Investigate: {
    explain: ['Say why a request got the answer it did', () => import('./explain.js')],
    export: ["Save part of a project's history as an incident file", () => import('./export.js')],
    replay: ['Show what happened in an incident, and what would have', () => import('./replay.js')],
    verify: ['Check the guarantees over the whole log', () => import('./verify.js')],
    digest: ['Print hashes of the log, to prove later that it is unchanged', () => import('./digest.js')],
  },
  'Sign in': {
    login: ['Sign in as yourself, with a code for the dashboard', () => import('./login.js')],
    logout: ['End that session', () => import('./logout.js')],
    whoami: ['Show your name, role, scope and teams', () => import('./whoami.js')],
  },
  Administer: {
    'force-release': ['End a claim or a hold now', () => import('./force-release.js')],
    freeze: ['Refuse deploys now, for a period or every week', () => import('./freeze.js')],
    unfreeze: ['Lift a freeze', () => import('./unfreeze.js')],
    'end-pause': ["End a recovery's pause early", () => import('./end-pause.js')],
    policy: ['Try, apply and show policies', () => import('./policy.js')],
    token: ['Create, list, rotate and revoke API tokens', () => import('./token.js')],
    slug: ['List, reserve and release link names', () => import('./slug.js')],
    erase: ['Erase a project and its history for good', () => import('./erase.js')],
  },
  Server: {
    serve: ['Run the server', () => import('./serve.js')],
    config: ["Check the server's configuration file", () => import('./config.js')],
    rebuild: ['Build the views anew from the event log', () => import('./rebuild.js')],
    backup: ['Write the whole event log to a file', () => import('./backup.js')],
    restore: ['Fill an empty store from a backup', () => import('./restore.js')],
    recover: ['Say that the store has lost history', () => import('./recover.js')],
  },
};
