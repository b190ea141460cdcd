# Add to .gitlab-ci.yml. Set SHIPLOCK_URL, SHIPLOCK_TOKEN (masked) and SHIPLOCK_PACKAGE, the address of the tarball
# that `npm pack` makes, as CI/CD variables.
deploy:
  stage: deploy
  image: node:22
  rules:
    # A push or "Run pipeline". A nightly schedule on the same branch would deploy too, and so undo a rollback.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $CI_PIPELINE_SOURCE =~ /^(push|web)$/
  before_script:
    - npm install --global "${SHIPLOCK_PACKAGE:?}"
  script:
    - >-
      shiplock run shop --environment production
      --on-conflict latest --sequence "$CI_PIPELINE_IID" --skip-outdated --wait-timeout 30m
      -- ./deploy.sh
