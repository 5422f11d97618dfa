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
  config:
    description: The config file. By default it is the nearest .gkeplan.yaml.
  apply-mode:
    description: server-side or client-side.
  kcc-version:
    description: The Config Connector release, in quotes, such as "1.155".
  fail-on:
    description: The mildest finding that fails the step. One of error, warning and never.
    default: error
  allow-delete:
    description: Resources whose deletion is no error, one a line.
  terraform-plan:
    description: Outputs of terraform show -json, one a line.
  live:
    description: Whether to read prior state from GKE.
    default: "false"
  live-file:
    description: A file of prior state.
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
    description: An installed gkeplan to run. By default the action builds its own source.

outputs:
  has-changes:
    description: true if the change edits, creates or removes a cluster or a node pool.
    value: ${{ steps.plan.outputs.has-changes }}
  is-destructive:
    description: true if a call deletes a cluster or a pool, or removes or recreates nodes.
    value: ${{ steps.plan.outputs.is-destructive }}
  plan-file:
    description: The path of the plan, as JSON.
    value: ${{ steps.plan.outputs.plan-file }}
  sarif-file:
    description: The path of the findings, as SARIF.
    value: ${{ steps.plan.outputs.sarif-file }}
  comment-url:
    description: The address of the comment, if there is one.
    value: ${{ steps.plan.outputs.comment-url }}

runs:
  using: composite
  steps:
    - if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Build gkeplan
      if: inputs.binary == ''
      shell: bash
      env:
        GOWORK: "off"
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/gkeplan-bin/" ./cmd/gkeplan
    - name: Plan
      id: plan
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs travel in the environment, so that no shell ever reads them.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_APPLY_MODE: ${{ inputs.apply-mode }}
        INPUT_KCC_VERSION: ${{ inputs.kcc-version }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ALLOW_DELETE: ${{ inputs.allow-delete }}
        INPUT_TERRAFORM_PLAN: ${{ inputs.terraform-plan }}
        INPUT_LIVE: ${{ inputs.live }}
        INPUT_LIVE_FILE: ${{ inputs.live-file }}
        INPUT_LIVE_FALLBACK: ${{ inputs.live-fallback }}
        INPUT_PLAN_FILE: ${{ inputs.plan-file }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ inputs.binary }}
      run: |
        "${INPUT_BINARY:-$RUNNER_TEMP/gkeplan-bin/gkeplan}" action
