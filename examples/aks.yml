# The README's workflow for an AKS cluster, signed in with OIDC. docs/aks.md has the role.
# The cloud must trust pull requests too, for their previews.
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

# Previews and these four commands do not wait for a rollout.
concurrency:
  group: cluster-upgrade${{ github.event.number || contains(fromJSON('["plan", "status", "pause", "abandon"]'), inputs.command) && github.run_id || '' }}
  queue: max

permissions:
  contents: read

jobs:
  upgrade:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next run.
      id-token: write # To sign in to Azure.
      statuses: write # Optional, to show the rollout on its commit.
      pull-requests: write # Optional, to show it on the pull request.
    env:
      ARM_USE_OIDC: 'true'
      ARM_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
      ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}
      ARM_SUBSCRIPTION_ID: ${{ vars.AZURE_SUBSCRIPTION_ID }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@dfe3c3f87815947d99a8997f908cb6525fc44e9e # v4.0.1
      - uses: OWNER/terraform-rolling-upgrade@v1
        with:
          command: auto
          path: infra
          readiness: strict
          show-plan: true
