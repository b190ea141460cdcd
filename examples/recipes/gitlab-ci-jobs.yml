# One claim for a deploy and its tests, so that no other pipeline deploys between them.
# Add to .gitlab-ci.yml. Set SHIPLOCK_URL as a CI/CD variable.
stages: [claim, deploy, test, release]

.shiplock:
  image: node:24
  # The JWT lasts as long as this.
  timeout: 1h
  # The server needs a grant for it. To use an API token instead, remove this and set SHIPLOCK_TOKEN (masked).
  id_tokens:
    SHIPLOCK_TOKEN:
      aud: $SHIPLOCK_URL
  rules:
    # A push or "Run pipeline". A nightly schedule on the same branch would deploy too, and so undo a rollback.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(push|web)$/
  before_script:
    - package="$(mktemp -d)/shiplock.tgz"
    - curl --fail --silent --show-error --retry 5 --output "$package" "$SHIPLOCK_URL/client.tgz"
    - npm install --global "$package"
  after_script:
    # A cancelled pipeline starts no more jobs, so the job that was running ends the claim.
    - if [ "$CI_JOB_STATUS" = canceled ] && [ -n "$HANDLE" ]; then shiplock release "$HANDLE" --outcome cancelled; fi

claim:
  extends: .shiplock
  stage: claim
  script:
    - printf 'HANDLE=' > claim.env
    - >-
      shiplock claim shop --environment staging
      --on-conflict queue --sequence "$CI_PIPELINE_IID" --wait-timeout 30m >> claim.env
  artifacts:
    # GitLab does not mask these variables. The handle is encrypted.
    reports:
      dotenv: claim.env

deploy:
  extends: .shiplock
  stage: deploy
  script:
    - shiplock run --claim "$HANDLE" -- ./deploy.sh

test:
  extends: .shiplock
  stage: test
  script:
    - shiplock run --claim "$HANDLE" -- ./smoke-test.sh

release:
  extends: .shiplock
  stage: release
  script:
    - shiplock release "$HANDLE" --outcome succeeded

release-failed:
  extends: .shiplock
  stage: release
  when: on_failure
  script:
    # There is no handle if the claim itself was refused.
    - if [ -n "$HANDLE" ]; then shiplock release "$HANDLE" --outcome failed; fi
