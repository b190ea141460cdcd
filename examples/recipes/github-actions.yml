# Copy to .github/workflows/deploy.yml.
name: Deploy

on:
  push:
    branches: [main]

permissions:
  contents: read
  # Shiplock signs in with the job's JWT, for which the server needs a grant. To use an API token instead, remove
  # this line and set SHIPLOCK_TOKEN from a secret.
  id-token: write

env:
  SHIPLOCK_URL: ${{ vars.SHIPLOCK_URL }}

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install Shiplock
        run: |
          curl --fail --silent --show-error --retry 5 --output "$RUNNER_TEMP/shiplock.tgz" "$SHIPLOCK_URL/client.tgz"
          npm install --global "$RUNNER_TEMP/shiplock.tgz"
      - name: Deploy
        # With `exec`, the signal of a cancelled job reaches shiplock rather than the shell around it.
        run: >-
          exec shiplock run shop --environment production
          --on-conflict latest --sequence "$GITHUB_RUN_NUMBER" --skip-outdated --wait-timeout 30m
          -- ./deploy.sh
