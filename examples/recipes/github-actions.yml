# Copy to .github/workflows/deploy.yml.
name: Deploy

on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Shiplock
        env:
          # The address of the tarball that `npm pack` makes.
          PACKAGE: ${{ vars.SHIPLOCK_PACKAGE }}
        run: npm install --global "${PACKAGE:?}"
      - name: Deploy
        env:
          SHIPLOCK_URL: ${{ vars.SHIPLOCK_URL }}
          SHIPLOCK_TOKEN: ${{ secrets.SHIPLOCK_TOKEN }}
        # With `exec`, the signal of a cancelled job reaches shiplock rather than the shell around it.
        run: >-
          exec shiplock run shop --environment production
          --on-conflict latest --sequence "$GITHUB_RUN_NUMBER" --skip-outdated --wait-timeout 30m
          -- ./deploy.sh
