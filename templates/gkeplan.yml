# A GitLab CI job that plans a merge request and keeps one comment on it up to date. See docs/gitlab.md.
spec:
  inputs:
    job-name:
      default: gkeplan
    stage:
      default: test
    image:
      description: An image that has gkeplan, Git and a shell.
      default: ghcr.io/gkeplan/gkeplan:git
    args:
      description: Paths and more flags for gkeplan comment, as a shell would read them.
      default: ""
    fetch:
      description: Whether to download the remote modules, charts and bases that the files name, from the allowed hosts.
      type: boolean
      default: true
---
"$[[ inputs.job-name ]]":
  stage: $[[ inputs.stage ]]
  image:
    name: $[[ inputs.image ]]
    entrypoint: [""]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # One job at a time, so that two first runs do not each create a comment.
  resource_group: $[[ inputs.job-name ]]-$CI_COMMIT_REF_SLUG
  inherit:
    default: [tags] # a default before_script is written for another image
  variables:
    GIT_DEPTH: 0
    GIT_CONFIG_COUNT: 1 # the image's user does not own the checkout
    GIT_CONFIG_KEY_0: safe.directory
    GIT_CONFIG_VALUE_0: $CI_PROJECT_DIR
    GKEPLAN_CACHE: /tmp/gkeplan-cache # and has no home folder
  script:
    - export GKEPLAN_FETCH=$[[ inputs.fetch ]]
    - |
      if [ -n "$CI_MERGE_REQUEST_IID" ]; then
        gkeplan comment --code-quality gl-code-quality-report.json $[[ inputs.args ]]
      else
        # A merge request shows its report only if the target branch has one. Every finding is then listed as new.
        echo '[]' >gl-code-quality-report.json
      fi
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
