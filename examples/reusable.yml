# The reusable workflow. Its environment's reviewers approve each rollout once.
name: Upgrade
run-name: Upgrade ${{ inputs.command }} ${{ inputs.rollout }}

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: '17 * * * *'
  workflow_dispatch:
    inputs:
      command:
        description: What to do
        type: choice
        options: [plan, apply, workers, continue, status, pause, resume, abandon]
      rollout:
        description: Set by the action. Leave empty.

# Previews and these four commands do not wait for a rollout. Nor does the schedule, whose runs
# would fill the queue while a merge waits days for its approval.
concurrency:
  group: cluster-upgrade${{ github.event.number || contains(fromJSON('["plan", "status", "pause", "abandon", "schedule"]'), inputs.command || github.event_name) && github.run_id || '' }}
  queue: max

permissions:
  contents: read

jobs:
  upgrade:
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next run.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the merged pull request.
    uses: OWNER/terraform-rolling-upgrade/.github/workflows/upgrade.yml@v1
    with:
      command: auto
      path: infra
      readiness: strict
      show-plan: 'true'
      environment: production
    secrets:
      IC_API_KEY: ${{ secrets.IC_API_KEY }}
