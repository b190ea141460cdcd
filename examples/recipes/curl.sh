#!/usr/bin/env bash
# Runs a command under a claim with only bash, curl and jq.
# Usage: SHIPLOCK_URL=... SHIPLOCK_TOKEN=... curl.sh PROJECT VERSION COMMAND...
set -euo pipefail
project=$(jq -rn --arg name "$1" '$name | @uri') version=$2
shift 2

# The token goes through a pipe and the body through standard input, since any user can see a command line.
post() {
  curl --silent --show-error --max-time 10 --data-binary @- --header 'Content-Type: application/json' \
    --header @<(echo "Authorization: Bearer $SHIPLOCK_TOKEN") "${@:2}" "$SHIPLOCK_URL/v1/projects/$project/$1"
}
holds() { [[ $(jq "$2" <<<"$1" 2>/dev/null) == true ]]; }
lease=${LEASE_SECONDS:-300}

renewed=$SECONDS
claim=$(jq -n --arg version "$version" --argjson lease "$lease" '{version: $version, leaseSeconds: $lease}' |
  post environments/production/publish --header "Idempotency-Key: $(od -An -N16 -tx1 /dev/urandom | tr -d ' ')")
if ! holds "$claim" .granted; then
  jq .detail <<<"$claim" >&2
  holds "$claim" '.code == "publish_in_progress"' && exit 75
  exit 1
fi
deployment=deployments/$(jq -r .deployment.id <<<"$claim")

# Job control gives the command a process group of its own, so that all of it can be stopped.
set -m
"$@" </dev/null &
command=$! stopped='' beat=$SECONDS
set +m
stop() { stopped=1 && kill -TERM -- "-$command" 2>/dev/null || true; }
trap stop INT TERM

while kill -0 "$command" 2>/dev/null; do
  sleep 0.2 || true
  ((SECONDS - beat > lease / 10)) || continue
  beat=$SECONDS
  answer=$(jq '{claimToken}' <<<"$claim" | post "$deployment/heartbeat") || true
  if holds "$answer" .granted; then renewed=$beat; fi
  # The holder's duty: stop when asked, when the claim is lost, and well before the lease can run out.
  if holds "$answer" '.deployment.cancelRequested or .code == "claim_lost"' || ((SECONDS - renewed > lease / 2)); then
    stop
  fi
done

wait "$command" && status=0 outcome=succeeded || status=$? outcome=failed
if [[ $stopped ]]; then status=80 outcome=cancelled; fi
answer=$(jq --arg outcome "$outcome" '{claimToken, outcome: $outcome}' <<<"$claim" | post "$deployment/complete")
holds "$answer" '.code == null' || { jq .detail <<<"$answer" >&2 && exit 76; }
exit "$status"
