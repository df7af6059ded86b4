# Production starts when staging is complete, after one approval.
name: Upgrade staging, then production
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
  staging:
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next step.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the merged pull request.
    uses: OWNER/terraform-rolling-upgrade/.github/workflows/upgrade.yml@v1
    with:
      path: infra/staging
    secrets:
      IC_API_KEY: ${{ secrets.STAGING_IC_API_KEY }}

  production:
    needs: staging
    if: needs.staging.outputs.status == 'complete'
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next step.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the merged pull request.
    uses: OWNER/terraform-rolling-upgrade/.github/workflows/upgrade.yml@v1
    with:
      path: infra/production
      environment: production
    secrets:
      IC_API_KEY: ${{ secrets.PRODUCTION_IC_API_KEY }}
