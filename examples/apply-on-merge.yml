# Applies every merge, and rolls the workers in steps of under an hour.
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
        id: upgrade
        with:
          path: infra
          time-budget: 55m
        env:
          IC_API_KEY: ${{ secrets.IC_API_KEY }}

      # A bot starts each follow-up, so only the comment on the pull request tells of a failure.
      - name: Raise the alarm
        if: failure()
        env:
          WEBHOOK: ${{ secrets.ALERT_WEBHOOK }}
          REASON: ${{ steps.upgrade.outputs.failure-reason }}
        run: |
          url="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          jq -n --arg text "The cluster upgrade failed ($REASON): $url" '{text: $text}' |
            curl --fail --silent --show-error --json @- "$WEBHOOK"
