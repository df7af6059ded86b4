# Every command, from the "Run workflow" button.
name: Upgrade by hand
run-name: ${{ inputs.command }} ${{ inputs.rollout }}

on:
  workflow_dispatch:
    inputs:
      command:
        description: What to do
        type: choice
        default: plan
        options: [plan, apply, workers, continue, status, pause, resume, abandon]
      plan-digest:
        description: Apply only if the plan still has this digest
        required: false
      rollout:
        description: Set by the action. Leave empty.
        required: false

# These four must not queue behind the step that they are about.
concurrency:
  group: ${{ contains(fromJSON('["plan", "status", "pause", "abandon"]'), inputs.command) && github.run_id || 'cluster-upgrade' }}
  queue: max

permissions:
  contents: read

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next step.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the merged pull request.
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@dfe3c3f87815947d99a8997f908cb6525fc44e9e # v4.0.1
      - uses: OWNER/terraform-rolling-upgrade@v1
        with:
          command: ${{ inputs.command }}
          plan-digest: ${{ inputs.plan-digest }}
          path: infra
          time-budget: 55m
        env:
          IC_API_KEY: ${{ secrets.IC_API_KEY }}
