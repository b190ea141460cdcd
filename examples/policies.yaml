# yaml-language-server: $schema=http://127.0.0.1:7400/policies.schema.json
# A monorepo whose services are the projects acme/web, acme/api and so on. They share one database, which the
# project acme/db migrates. docs/policies.md explains each policy.
policies:
  - name: environments
    project: acme/*
    onlyEnvironments: [staging, production, preview-*]

  - name: staging
    project: acme/*
    environment: staging
    deployers: [team:ci]

  - name: production
    description: 'Ask in #releases.'
    project: acme/*
    environment: production
    deployers: [team:ci, team:release]
    after: { environment: staging }
    approvals: { count: 1, from: [team:release] }
    holdOnAbandon: true

  - name: database-users
    project: acme/*
    environment: production
    locks: { production-db: shared }

  - name: database-migrations
    project: acme/db
    environment: production
    locks: { production-db: exclusive }
    holdOnFailure: true
