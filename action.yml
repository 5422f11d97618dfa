name: gkeplan
description: Show the GKE API calls that a change will cause, and what they disrupt, in a pull request comment.
branding:
  icon: eye
  color: blue

inputs:
  paths:
    description: Files and folders to plan, one a line.
    default: .
  working-directory:
    description: The folder that every other path is relative to.
    default: .
  base:
    description: A Git revision or a folder to compare with. By default it is found from the event.
  exact-base:
    description: Whether to compare with the base input itself, and not with its merge base.
    default: "false"
  config:
    description: The config file. By default it is the nearest .gkeplan.yaml.
  apply-mode:
    description: server-side or client-side.
  kcc-version:
    description: The Config Connector release, in quotes, such as "1.155".
  fail-on:
    description: The lowest severity that fails the step. One of error, warning and never.
    default: error
  require-complete:
    description: Whether a gap, which is a change that could not be planned, fails the step.
    default: "false"
  allow-delete:
    description: Resources that may be deleted without an error, one a line.
  allow-delete-label:
    description: A pull request label that allows the deletions which the comment showed when it was added.
  fetch:
    description: Whether to download the remote modules, charts and bases that the files name, from the allowed hosts.
    default: "true"
  terraform-plan:
    description: Outputs of terraform show -json, one a line.
  live:
    description: Whether to read the current state of the clusters from GKE.
    default: "false"
  live-file:
    description: A file with the clusters' current state, from gkeplan snapshot or gcloud.
  live-fallback:
    description: Whether to plan against the base where GKE cannot be read.
    default: "false"
  plan-file:
    description: Report this JSON plan from an earlier run in place of planning. It is treated as untrusted.
  comment:
    description: Whether to comment on the pull request.
    default: "true"
  comment-key:
    description: Tells apart the comments of several plans on one pull request.
    default: default
  token:
    description: The token that comments. It needs write permission for pull requests.
    default: ${{ github.token }}
  binary:
    description: An installed gkeplan to run. By default the action downloads its release, or builds its source if it has none.
  install-only:
    description: Whether to stop once gkeplan is installed, for a step that runs the binary output.
    default: "false"

outputs:
  has-changes:
    description: true if the change edits, creates or removes a cluster or a node pool.
    value: ${{ steps.plan.outputs.has-changes }}
  is-destructive:
    description: true if a call deletes a cluster or a pool, or removes or recreates nodes.
    value: ${{ steps.plan.outputs.is-destructive }}
  is-complete:
    description: true if the plan has no gap.
    value: ${{ steps.plan.outputs.is-complete }}
  cost-change-min:
    description: The change in US dollars a month at list prices, with every pool at its smallest size. It is the word unpriced where a part has no price.
    value: ${{ steps.plan.outputs.cost-change-min }}
  cost-change-max:
    description: The same, with every pool at its largest size.
    value: ${{ steps.plan.outputs.cost-change-max }}
  cost-is-total:
    description: true if the plan has no gap, and everything that changes has a price.
    value: ${{ steps.plan.outputs.cost-is-total }}
  unpriced:
    description: What has no price, in words.
    value: ${{ steps.plan.outputs.unpriced }}
  known-cost-change-min:
    description: The change in what has a price, with every pool at its smallest size. It is always a number.
    value: ${{ steps.plan.outputs.known-cost-change-min }}
  known-cost-change-max:
    description: The same, with every pool at its largest size.
    value: ${{ steps.plan.outputs.known-cost-change-max }}
  plan-file:
    description: The path of the plan, as JSON.
    value: ${{ steps.plan.outputs.plan-file }}
  sarif-file:
    description: The path of the findings, as SARIF.
    value: ${{ steps.plan.outputs.sarif-file }}
  comment-url:
    description: The address of the comment, if there is one.
    value: ${{ steps.plan.outputs.comment-url }}
  binary:
    description: The path of gkeplan.
    value: ${{ steps.plan.outputs.binary }}

runs:
  using: composite
  steps:
    - name: Download gkeplan
      id: release
      if: inputs.binary == ''
      shell: bash
      env:
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/download.sh"

    # Without a release: the binary of an earlier build of this source, or else a new one. The caches
    # are saved at once, because actions/cache saves nothing after a step that fails, as a plan may.
    - name: Restore the binary
      id: built
      if: steps.release.outputs.source-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gkeplan-bin
        key: gkeplan-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source-key }}
    - name: Restore the build cache
      if: steps.release.outputs.source-key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/gkeplan-go
        key: gkeplan-go-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source-key }}
        restore-keys: gkeplan-go-${{ runner.os }}-${{ runner.arch }}-
    - name: Build gkeplan
      if: steps.release.outputs.source-key != '' && steps.built.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action/build.sh"
    - name: Save the binary
      if: steps.release.outputs.source-key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gkeplan-bin
        key: gkeplan-bin-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source-key }}
    - name: Save the build cache
      if: steps.release.outputs.source-key != '' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/gkeplan-go
        key: gkeplan-go-${{ runner.os }}-${{ runner.arch }}-${{ steps.release.outputs.source-key }}

    - name: Plan
      id: plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in the environment, so that no shell ever reads them.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_EXACT_BASE: ${{ inputs.exact-base }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_APPLY_MODE: ${{ inputs.apply-mode }}
        INPUT_KCC_VERSION: ${{ inputs.kcc-version }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REQUIRE_COMPLETE: ${{ inputs.require-complete }}
        INPUT_ALLOW_DELETE: ${{ inputs.allow-delete }}
        INPUT_ALLOW_DELETE_LABEL: ${{ inputs.allow-delete-label }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_TERRAFORM_PLAN: ${{ inputs.terraform-plan }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_LIVE_FILE: ${{ inputs.live-file }}
        INPUT_LIVE_FALLBACK: ${{ inputs.live-fallback }}
        INPUT_PLAN_FILE: ${{ inputs.plan-file }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
        DOWNLOADED: ${{ steps.release.outputs.binary }}
      run: |
        gkeplan=${INPUT_BINARY:-${DOWNLOADED:-$RUNNER_TEMP/gkeplan-bin/gkeplan}}
        echo "binary=$gkeplan" >>"$GITHUB_OUTPUT"
        [[ $INPUT_INSTALL_ONLY == true ]] || "$gkeplan" action
