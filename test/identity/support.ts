import { AUDIENCE, githubClaims } from '../support/oidc-provider.js';

export const GITLAB_AUDIENCE = 'https://shiplock.example.com/gitlab';

/** One provider on loopback plays GitHub and GitLab, which its audiences tell apart. */
export const config = (issuer: string, audience = AUDIENCE) => `
identity:
  - name: github
    issuer: ${issuer}
    audience: ${audience}
    subjectClaim: repository
    actorClaim: actor
    grants:
      - when: { repository_id: '7', repository_owner_id: 4242 }
        role: admin
      - when: { repository_owner_id: '4242', ref: refs/heads/main, event_name: [push, workflow_dispatch] }
        role: deployer
        projects: ['{repository}']
        environments: [production]
        teams: [pipelines]
      - when: { repository_owner_id: '4242', event_name: deployment }
        role: deployer
        projects: ['{repository}']
        environments: ['{environment}']
      - when: { repository_owner_id: '5555', secret_claim: of-another-tenant }
        role: viewer
  - name: gitlab
    issuer: ${issuer}
    audience: ${GITLAB_AUDIENCE}
    subjectClaim: project_path
    actorClaim: user_login
    grants:
      - when: { namespace_id: '72', ref_protected: true }
        role: deployer
        projects: ['{project_path}']
  - name: other
    issuer: ${issuer}
    audience: free-form
    grants: [{ when: { repository_owner_id: 4242 }, role: deployer }]
people:
  alice@example.com: ['github:alice-gh', alices-old-token]
`;

let repositories = 0;

/** The claims of a job in a repository that no other test uses, and its project. */
export function newJob(changes: object = {}) {
  const project = `acme/shop-${++repositories}`;
  return { project, claims: githubClaims({ repository: project, ...changes }) };
}
