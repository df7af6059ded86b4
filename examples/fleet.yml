# Several root modules side by side. Their rollouts share one follow-up run.
name: Upgrade the fleet
run-name: Upgrade the fleet ${{ inputs.rollout }}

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
    strategy:
      # Otherwise one failure cancels the other jobs, and a cancel pauses their rollouts.
      fail-fast: false
      matrix:
        cluster: [dallas, frankfurt, tokyo]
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
          path: clusters/${{ matrix.cluster }}
          time-budget: 55m
        env:
          IC_API_KEY: ${{ secrets.IC_API_KEY }}
