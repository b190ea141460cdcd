# Add to .gitlab-ci.yml. Set SHIPLOCK_URL as a CI/CD variable.
deploy:
  stage: deploy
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
  script:
    - >-
      shiplock run shop --environment production
      --on-conflict latest --sequence "$CI_PIPELINE_IID" --skip-outdated --wait-timeout 30m
      -- ./deploy.sh
