# The reusable workflow. Its environment's reviewers approve each rollout once.
name: Upgrade
run-name: Upgrade ${{ inputs.rollout }}

on:
  push:
    branches: [main]
  workflow_dispatch:
    inputs:
      rollout:
        description: Set by the action. Leave empty.
        required: false

concurrency:
  group: cluster-upgrade
  queue: max

permissions:
  contents: read

jobs:
  upgrade:
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next step.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the merged pull request.
    uses: OWNER/terraform-rolling-upgrade/.github/workflows/upgrade.yml@v1
    with:
      path: infra
      environment: production
    secrets:
      IC_API_KEY: ${{ secrets.IC_API_KEY }}
