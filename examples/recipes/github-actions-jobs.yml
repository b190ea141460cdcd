# One claim for a deploy and its tests, so that no other pipeline deploys between them.
# Copy to .github/workflows/staging.yml.
name: Staging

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
    outputs:
      # The handle is encrypted. Do not mask it, because GitHub drops a masked output.
      handle: ${{ steps.claim.outputs.handle }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install Shiplock
        run: |
          curl --fail --silent --show-error --retry 5 --output "$RUNNER_TEMP/shiplock.tgz" "$SHIPLOCK_URL/client.tgz"
          npm install --global "$RUNNER_TEMP/shiplock.tgz"
      - name: Claim
        id: claim
        # A pipeline that is skipped as outdated gets no handle.
        run: |
          printf 'handle=' >> "$GITHUB_OUTPUT"
          exec shiplock claim shop --environment staging --on-conflict latest \
            --sequence "$GITHUB_RUN_NUMBER" --skip-outdated --wait-timeout 30m >> "$GITHUB_OUTPUT"
      - name: Deploy
        if: steps.claim.outputs.handle != ''
        env:
          HANDLE: ${{ steps.claim.outputs.handle }}
        run: exec shiplock run --claim "$HANDLE" -- ./deploy.sh

  test:
    needs: deploy
    if: needs.deploy.outputs.handle != ''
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
      - name: Test
        env:
          HANDLE: ${{ needs.deploy.outputs.handle }}
        run: exec shiplock run --claim "$HANDLE" -- ./smoke-test.sh

  release:
    needs: [deploy, test]
    # It also runs after a job has failed or the workflow was cancelled.
    if: always() && needs.deploy.outputs.handle != ''
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install Shiplock
        run: |
          curl --fail --silent --show-error --retry 5 --output "$RUNNER_TEMP/shiplock.tgz" "$SHIPLOCK_URL/client.tgz"
          npm install --global "$RUNNER_TEMP/shiplock.tgz"
      - name: Release
        env:
          HANDLE: ${{ needs.deploy.outputs.handle }}
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: |
          case "$RESULTS" in
            *failure*) outcome=failed ;;
            *cancelled* | *skipped*) outcome=cancelled ;;
            *) outcome=succeeded ;;
          esac
          shiplock release "$HANDLE" --outcome "$outcome"
