name: envgate
description: Run an AI agent without the job's credentials, then search what it produced for leaks

inputs:
  command:
    description: The agent's command, such as `claude -p`. Quotes group words, and no shell reads it
    required: true
  agent:
    description: The agent that the command starts, such as `claude`, if the command is a wrapper script
    default: ""
  prompt:
    description: Text for the command's standard input
    default: ""
  level:
    description: "`guard` (Linux only), `mask` or `filter`"
    default: guard
  config:
    description: The configuration's path in the base commit. If left out, `envgate.toml` where that exists
    default: ""
  profile:
    description: The profile to use, if not the configuration's default
    default: ""
  leaks:
    description: The files and folders to search besides the agent's output, one on each line
    default: "."
  fail-on:
    description: "`fail`, or `warn` to fail on warnings too"
    default: fail
  token:
    description: Fetches the base commit if the checkout lacks it. The agent's step does not get it
    default: ${{ github.token }}

outputs:
  sarif-file:
    description: The findings of the doctor and of the leak search
    value: ${{ steps.run.outputs.report-file }}
  log-file:
    description: The agent's output. Empty unless the leak search passed
    value: ${{ steps.run.outputs.log-file }}
  agent-status:
    description: The agent's exit status. Empty if it was not started
    value: ${{ steps.run.outputs.agent-status }}

runs:
  using: composite
  steps:
    - name: Install envgate
      shell: bash
      env:
        ENVGATE_CI_LEVEL: ${{ inputs.level }}
      run: sh "$GITHUB_ACTION_PATH/bin/ci/install.sh"
    - name: Read the base commit's configuration
      shell: bash
      env:
        ENVGATE_CI_CONFIG: ${{ inputs.config }}
        ENVGATE_CI_TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/bin/ci/base-config.mjs" > "$RUNNER_TEMP/envgate-base.toml"
    - name: Run the doctor, the agent and the leak search
      id: run
      shell: bash
      env:
        ENVGATE_CI_COMMAND: ${{ inputs.command }}
        ENVGATE_CI_AGENT: ${{ inputs.agent }}
        ENVGATE_CI_PROMPT: ${{ inputs.prompt }}
        ENVGATE_CI_LEVEL: ${{ inputs.level }}
        ENVGATE_CI_PROFILE: ${{ inputs.profile }}
        ENVGATE_CI_LEAKS: ${{ inputs.leaks }}
        ENVGATE_CI_FAIL_ON: ${{ inputs.fail-on }}
      run: exec node "$GITHUB_ACTION_PATH/bin/ci/run.mjs" "$RUNNER_TEMP/envgate-base.toml"
