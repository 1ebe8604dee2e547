name: nodemill plan
description: Comments on a pull request which machines it replaces and why, and fails it above a limit.
inputs:
  config:
    description: The file that lists the releases.
    default: nodemill.yaml
  base-ref:
    description: The commit to compare with. Empty for the one that the pull request is merged into.
    default: ""
  max-disrupted:
    description: Fail if more machines than this are replaced or deleted. Empty for no limit.
    default: ""
  token:
    description: A token that may comment on pull requests. Empty for no comment.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install nodemill
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/nodemill"
        "$RUNNER_TEMP/nodemill/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Plan
      shell: bash
      env:
        CONFIG: ${{ inputs.config }}
        BASE_REF: ${{ inputs.base-ref }}
        MAX_DISRUPTED: ${{ inputs.max-disrupted }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
      run: PATH="$RUNNER_TEMP/nodemill/bin:$PATH" "$GITHUB_ACTION_PATH/action/plan.sh"
