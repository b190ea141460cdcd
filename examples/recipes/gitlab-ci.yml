# Add to .gitlab-ci.yml. Set SHIPLOCK_URL and SHIPLOCK_TOKEN (masked) as CI/CD variables.
deploy:
  stage: deploy
  image: node:24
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
