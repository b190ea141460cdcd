#!/usr/bin/env bash
# Runs a command under a claim with only bash, curl and jq.
# Usage: SHIPLOCK_URL=... SHIPLOCK_TOKEN=... curl.sh [-e ENVIRONMENT] PROJECT VERSION COMMAND...
set -euo pipefail
environment=production
if [[ ${1-} == -e && $# -ge 2 ]]; then environment=$2 && shift 2; fi
if [[ $# -lt 3 || $1 == -* ]]; then
  echo 'Usage: curl.sh [-e ENVIRONMENT] PROJECT VERSION COMMAND...' >&2
  exit 64
fi
encode() { jq -rn --arg name "$1" '$name | @uri'; }
project=$(encode "$1") environment=$(encode "$environment") version=$2 lease=${LEASE_SECONDS:-300}
shift 2
# Under a claim, a mistyped command would count as a failed deploy and make what is live uncertain.
command -v -- "$1" >/dev/null || { echo "Cannot run $1. Nothing was claimed." >&2 && exit 127; }

# The token goes through a pipe and the body through standard input, since any user can see a command line.
post() {
  curl --silent --show-error --max-time 10 --data-binary @- --header 'Content-Type: application/json' \
    --header @<(echo "Authorization: Bearer $SHIPLOCK_TOKEN") "${@:2}" "$SHIPLOCK_URL/v1/projects/$project/$1"
}
holds() { [[ $(jq "$2" <<<"$1" 2>/dev/null) == true ]]; }
# The message can quote other people's text. Escaped, it cannot act on a terminal or a CI runner.
complain() { jq --ascii-output .detail <<<"$1" | sed 's/##/#\\u0023/g' >&2; }

renewed=$SECONDS
claim=$(jq -n --arg version "$version" --argjson lease "$lease" '{version: $version, leaseSeconds: $lease}' |
  post "environments/$environment/publish" --header "Idempotency-Key: $(od -An -N16 -tx1 /dev/urandom | tr -d ' ')")
if ! holds "$claim" .granted; then
  complain "$claim"
  holds "$claim" '.code == "publish_in_progress"' && exit 75
  exit 1
fi
deployment=deployments/$(jq -r .deployment.id <<<"$claim")

# The command gets the deployment's variables, as under `shiplock run`, and none of a server's secrets.
if [[ $SHIPLOCK_TOKEN == "${SHIPLOCK_ADMIN_TOKEN-}" ]]; then export -n SHIPLOCK_TOKEN; fi
for name in "${!SHIPLOCK_@}"; do [[ $name == SHIPLOCK_URL || $name == SHIPLOCK_TOKEN ]] || unset "$name"; done
eval "$(jq -r '.deployment | {
  PROJECT: .project, ENVIRONMENT: .environment, VERSION: .version, DEPLOYMENT_ID: .id, FENCE: .fence, KIND: .kind,
  ACTOR: .actor, SOURCE: .source, RUN_URL: .runUrl, SLUG: .slug, SEQUENCE: .sequence, COUNTER: .counter,
  ROLLBACK_TO: .rollbackTo, METADATA: .metadata, PREVIOUS_VERSION: .previousVersion,
  PROMOTED_FROM: .promotedFrom.environment
} | to_entries[] | @sh "export \("SHIPLOCK_" + .key)=\(.value // "" | tostring)"' <<<"$claim")"

# Job control gives the command a process group of its own, so that all of it can be stopped.
set -m
"$@" </dev/null &
command=$! stopped='' beat=$SECONDS
set +m
running() { kill -0 "$command" 2>/dev/null; }
# Only one signal: tools such as Terraform take a second as "abort now". A command that has ended keeps its result.
stop() { if [[ ! $stopped ]] && running; then stopped=$1 && kill -TERM -- "-$command" 2>/dev/null || true; fi; }
trap 'stop 80' INT TERM HUP

while running; do
  sleep 0.2 || true
  ((SECONDS - beat > lease / 10)) || continue
  beat=$SECONDS
  answer=$(jq '{claimToken}' <<<"$claim" | post "$deployment/heartbeat") || true
  if holds "$answer" .granted; then renewed=$beat; fi
  # The holder's duty: stop when asked, when the server no longer grants or knows the claim, and well before the lease
  # can run out. Only an outage or a rate limit is worth another try.
  if holds "$answer" .deployment.cancelRequested; then stop 80; fi
  if holds "$answer" '.granted == false or (.code != null and .status >= 400 and .status < 500 and .status != 429)' ||
    ((SECONDS - renewed > lease / 2)); then
    stop 76
  fi
done

wait "$command" && status=0 outcome=succeeded || status=$? outcome=failed
if [[ $stopped ]]; then status=$stopped outcome=cancelled; fi
answer=$(jq --arg outcome "$outcome" --arg error "The command exited with code $status." \
  '{claimToken, outcome: $outcome} + if $outcome == "failed" then {error: $error} else {} end' <<<"$claim" |
  post "$deployment/complete")
holds "$answer" '.code == null and .deployment != null' || { complain "$answer" || true; exit 76; }
exit "$status"
