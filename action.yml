name: git-loopx sync
description: Carries questions to maintainers, and answers, CI results and reviews back to the loopx state branch.
branding:
  icon: refresh-cw
  color: gray-dark

inputs:
  token:
    description: The token for this repository.
    default: ${{ github.token }}
  state-token:
    description: A token that can push to the state repository, where state is kept in a separate one.
    default: ""
  sync:
    description: Set this to "false" to build loopx without a sync, as the agent workflow does.
    default: "true"

outputs:
  runner:
    description: The path of the program that syncs and runs agent jobs.
    value: ${{ github.action_path }}/dist/github-runner.cjs

runs:
  using: composite
  steps:
    # No build output is committed. The build runs before any token is in the environment.
    - name: Build the runner
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/github-runner.cjs || { npm ci --ignore-scripts --no-audit --no-fund && npm run build -- --no-types; }
    - name: Sync
      if: inputs.sync != 'false'
      shell: bash
      run: node "$GITHUB_ACTION_PATH/dist/github-runner.cjs"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        LOOPX_STATE_TOKEN: ${{ inputs.state-token }}
