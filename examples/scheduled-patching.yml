# Rolls worker patches every Tuesday. It runs beside the README's workflow, whose schedule and menu
# serve this rollout too if both have the same path and hooks.
name: Patch workers
run-name: Patch workers ${{ inputs.rollout }}

on:
  schedule:
    - cron: '17 3 * * 2'
  workflow_dispatch:
    inputs:
      rollout:
        description: Set by the action. Leave empty.

concurrency:
  group: cluster-upgrade
  queue: max

permissions:
  contents: read

jobs:
  patch:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: write # To read checkpoints and dispatch the next run.
      statuses: write # Optional, so that a merge's rollout that this one joins is seen to end.
      pull-requests: write # Optional, for the same reason.
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@dfe3c3f87815947d99a8997f908cb6525fc44e9e # v4.0.1
      - uses: OWNER/terraform-rolling-upgrade@v1
        with:
          command: workers
          path: infra
          worker-updates: all
        env:
          IC_API_KEY: ${{ secrets.IC_API_KEY }}
