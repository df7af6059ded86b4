# The reusable workflow. The caller declares the rollout input, the concurrency group and the
# permissions: a group here as well would deadlock, and permissions here could not be fewer for a plan.
# "uses: $/" loads from this file's own repository and commit, which the caller's token may not read.
name: Terraform Rolling Upgrade

on:
  workflow_call:
    inputs:
      runs-on:
        description: The runner's label, or a JSON list of labels.
        type: string
        default: ubuntu-latest
      timeout-minutes:
        description: The job's timeout, which also shortens the time budget.
        type: number
        default: 60
      environment:
        description: An environment whose reviewers approve each rollout once.
        type: string
      terraform-version:
        description: The version of Terraform to install.
        type: string
        default: latest
      env:
        description: Environment variables that are not secret, as NAME=value, one a line.
        type: string
      aws-role:
        description: The ARN of an AWS role to sign in with. The caller must grant id-token write.
        type: string
      aws-region:
        description: The region to sign in to, which aws-role needs.
        type: string

      # These are the action's inputs, and empty means its default. They are all strings, because
      # that is what a dispatch delivers.
      command: { type: string, default: apply }
      path: { type: string }
      workspace: { type: string }
      variables: { type: string }
      var-file: { type: string }
      backend-config: { type: string }
      terraform-binary: { type: string }
      lock-timeout: { type: string }
      allow-destroy: { type: string }
      plan-digest: { type: string }
      ignore-diffs: { type: string }
      on-unapplied-edit: { type: string }
      show-plan: { type: string }
      before-apply: { type: string }
      clusters: { type: string }
      worker-updates: { type: string }
      auto-upgrade-pools: { type: string }
      max-unavailable: { type: string }
      max-surge: { type: string }
      one-zone-at-a-time: { type: string }
      canary: { type: string }
      parallel-pools: { type: string }
      worker-timeout: { type: string }
      max-failures: { type: string }
      soak: { type: string }
      drain: { type: string }
      drain-timeout: { type: string }
      kubeconfig: { type: string }
      wait-for-ingress: { type: string }
      wait-for-workloads: { type: string }
      readiness: { type: string }
      accept-risks: { type: string }
      before-master: { type: string }
      after-master: { type: string }
      health-check: { type: string }
      before-worker: { type: string }
      after-worker: { type: string }
      pools: { type: string }
      window: { type: string }
      time-budget: { type: string }
      continue-by: { type: string }
      max-steps: { type: string }
      rollout-name: { type: string }
      poll-interval: { type: string }
      comment: { type: string }
      # GitHub lets a caller pass a secret only as one, so there is also the secret NOTIFY_URL.
      notify-url: { type: string }
      settle-time: { type: string }

    secrets:
      IC_API_KEY:
        description: An IBM Cloud API key.
        required: false
      GOOGLE_CREDENTIALS:
        description: The JSON key of a Google service account.
        required: false
      NOTIFY_URL:
        description: The webhook for notices.
        required: false
      ENV:
        description: Other credentials, such as the state backend's, as NAME=value, one a line.
        required: false

    outputs:
      status:
        value: ${{ jobs.upgrade.outputs.status }}
      failure-reason:
        value: ${{ jobs.upgrade.outputs.failure-reason }}
      message:
        value: ${{ jobs.upgrade.outputs.message }}
      changes:
        value: ${{ jobs.upgrade.outputs.changes }}
      applied:
        value: ${{ jobs.upgrade.outputs.applied }}
      workers-total:
        value: ${{ jobs.upgrade.outputs.workers-total }}
      workers-upgraded:
        value: ${{ jobs.upgrade.outputs.workers-upgraded }}
      workers-remaining:
        value: ${{ jobs.upgrade.outputs.workers-remaining }}
      step:
        value: ${{ jobs.upgrade.outputs.step }}
      eta:
        value: ${{ jobs.upgrade.outputs.eta }}
      next-run-url:
        value: ${{ jobs.upgrade.outputs.next-run-url }}
      plan-digest:
        value: ${{ jobs.upgrade.outputs.plan-digest }}
      terraform-outputs:
        value: ${{ jobs.upgrade.outputs.terraform-outputs }}

jobs:
  # The token alone proves nothing, as anyone can type it. The checkpoint says what was approved.
  gate:
    name: Check for an earlier approval
    if: >-
      inputs.environment != ''
      && !contains(fromJSON('["plan", "status", "pause", "abandon"]'), inputs.command)
      && !(inputs.command == 'continue' && github.event_name == 'schedule')
      && !(inputs.command == 'auto' && (
      startsWith(github.event_name, 'pull_request')
      || github.event_name == 'merge_group'
      || github.event_name == 'schedule'
      || (github.event_name == 'workflow_dispatch'
      && contains(fromJSON('["plan", "status", "pause", "abandon"]'), github.event.inputs.command))))
    runs-on: ${{ startsWith(inputs.runs-on, '[') && fromJSON(inputs.runs-on) || inputs.runs-on }}
    # It takes seconds, unless it has to outlast a rate limit or an outage.
    timeout-minutes: ${{ inputs.timeout-minutes }}
    outputs:
      approved: ${{ steps.status.outputs.approved }}
    steps:
      # The workspace is part of the rollout's name. Other variables could sway the gate's answer.
      - uses: $/.github/actions/set-environment
        with:
          plain: ${{ inputs.env }}
          secret: ${{ secrets.ENV }}
          only: TF_WORKSPACE
      - uses: $/.github/actions/upgrade
        id: status
        env:
          # Inputs that came later add nothing while they are empty, so that approvals stay valid.
          ROLLOUT_SETTINGS: >-
            ${{ inputs.aws-role }}${{ inputs.aws-role && ' ' }}${{ inputs.aws-region }}${{ inputs.aws-region && ' ' }}${{ inputs.runs-on }}
            ${{ inputs.terraform-version }} ${{ inputs.env }}
          ROLLOUT_ENVIRONMENT: ${{ inputs.environment }}
          ROLLOUT_TIMEOUT_MINUTES: ${{ inputs.timeout-minutes }}
        with:
          command: status
          path: ${{ inputs.path }}
          workspace: ${{ inputs.workspace }}
          variables: ${{ inputs.variables }}
          var-file: ${{ inputs.var-file }}
          backend-config: ${{ inputs.backend-config }}
          terraform-binary: ${{ inputs.terraform-binary }}
          lock-timeout: ${{ inputs.lock-timeout }}
          allow-destroy: ${{ inputs.allow-destroy }}
          plan-digest: ${{ inputs.plan-digest }}
          ignore-diffs: ${{ inputs.ignore-diffs }}
          on-unapplied-edit: ${{ inputs.on-unapplied-edit }}
          show-plan: ${{ inputs.show-plan }}
          before-apply: ${{ inputs.before-apply }}
          clusters: ${{ inputs.clusters }}
          worker-updates: ${{ inputs.worker-updates }}
          auto-upgrade-pools: ${{ inputs.auto-upgrade-pools }}
          max-unavailable: ${{ inputs.max-unavailable }}
          max-surge: ${{ inputs.max-surge }}
          one-zone-at-a-time: ${{ inputs.one-zone-at-a-time }}
          canary: ${{ inputs.canary }}
          parallel-pools: ${{ inputs.parallel-pools }}
          worker-timeout: ${{ inputs.worker-timeout }}
          max-failures: ${{ inputs.max-failures }}
          soak: ${{ inputs.soak }}
          drain: ${{ inputs.drain }}
          drain-timeout: ${{ inputs.drain-timeout }}
          kubeconfig: ${{ inputs.kubeconfig }}
          wait-for-ingress: ${{ inputs.wait-for-ingress }}
          wait-for-workloads: ${{ inputs.wait-for-workloads }}
          readiness: ${{ inputs.readiness }}
          accept-risks: ${{ inputs.accept-risks }}
          before-master: ${{ inputs.before-master }}
          after-master: ${{ inputs.after-master }}
          health-check: ${{ inputs.health-check }}
          before-worker: ${{ inputs.before-worker }}
          after-worker: ${{ inputs.after-worker }}
          pools: ${{ inputs.pools }}
          window: ${{ inputs.window }}
          time-budget: ${{ inputs.time-budget }}
          continue-by: ${{ inputs.continue-by }}
          max-steps: ${{ inputs.max-steps }}
          rollout-name: ${{ inputs.rollout-name }}
          poll-interval: ${{ inputs.poll-interval }}
          comment: ${{ inputs.comment }}
          notify-url: ${{ secrets.NOTIFY_URL || inputs.notify-url }}
          settle-time: ${{ inputs.settle-time }}

  approve:
    name: Approve the rollout
    needs: gate
    if: needs.gate.outputs.approved != 'true'
    runs-on: ${{ startsWith(inputs.runs-on, '[') && fromJSON(inputs.runs-on) || inputs.runs-on }}
    timeout-minutes: 5
    environment: ${{ inputs.environment }}
    steps:
      - run: echo 'The rollout is approved.'

  upgrade:
    name: Upgrade
    needs: [gate, approve]
    if: >-
      !cancelled()
      && (needs.gate.result == 'skipped'
      || needs.gate.outputs.approved == 'true'
      || needs.approve.result == 'success')
    runs-on: ${{ startsWith(inputs.runs-on, '[') && fromJSON(inputs.runs-on) || inputs.runs-on }}
    timeout-minutes: ${{ inputs.timeout-minutes }}
    outputs:
      status: ${{ steps.upgrade.outputs.status }}
      failure-reason: ${{ steps.upgrade.outputs.failure-reason }}
      message: ${{ steps.upgrade.outputs.message }}
      changes: ${{ steps.upgrade.outputs.changes }}
      applied: ${{ steps.upgrade.outputs.applied }}
      workers-total: ${{ steps.upgrade.outputs.workers-total }}
      workers-upgraded: ${{ steps.upgrade.outputs.workers-upgraded }}
      workers-remaining: ${{ steps.upgrade.outputs.workers-remaining }}
      step: ${{ steps.upgrade.outputs.step }}
      eta: ${{ steps.upgrade.outputs.eta }}
      next-run-url: ${{ steps.upgrade.outputs.next-run-url }}
      plan-digest: ${{ steps.upgrade.outputs.plan-digest }}
      terraform-outputs: ${{ steps.upgrade.outputs.terraform-outputs }}
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: hashicorp/setup-terraform@dfe3c3f87815947d99a8997f908cb6525fc44e9e # v4.0.1
        with:
          terraform_version: ${{ inputs.terraform-version }}
          terraform_wrapper: false
      - uses: $/.github/actions/set-environment
        with:
          plain: ${{ inputs.env }}
          secret: ${{ secrets.ENV }}
          ibm-key: ${{ secrets.IC_API_KEY }}
          google-key: ${{ secrets.GOOGLE_CREDENTIALS }}
      # The keys last an hour from here, which is no less than the action assumes.
      - if: inputs.aws-role != ''
        uses: aws-actions/configure-aws-credentials@e6de054238d6b7531b4efff3b6587d9aade6a06c # v6.2.3
        with:
          role-to-assume: ${{ inputs.aws-role }}
          aws-region: ${{ inputs.aws-region }}
      - uses: $/.github/actions/upgrade
        id: upgrade
        env:
          ROLLOUT_SETTINGS: >-
            ${{ inputs.aws-role }}${{ inputs.aws-role && ' ' }}${{ inputs.aws-region }}${{ inputs.aws-region && ' ' }}${{ inputs.runs-on }}
            ${{ inputs.terraform-version }} ${{ inputs.env }}
          ROLLOUT_ENVIRONMENT: ${{ inputs.environment }}
          ROLLOUT_TIMEOUT_MINUTES: ${{ inputs.timeout-minutes }}
        with:
          # Without a fresh approval, a run may carry on a rollout but never start one.
          command: ${{ needs.gate.outputs.approved == 'true' && 'continue' || inputs.command }}
          path: ${{ inputs.path }}
          workspace: ${{ inputs.workspace }}
          variables: ${{ inputs.variables }}
          var-file: ${{ inputs.var-file }}
          backend-config: ${{ inputs.backend-config }}
          terraform-binary: ${{ inputs.terraform-binary }}
          lock-timeout: ${{ inputs.lock-timeout }}
          allow-destroy: ${{ inputs.allow-destroy }}
          plan-digest: ${{ inputs.plan-digest }}
          ignore-diffs: ${{ inputs.ignore-diffs }}
          on-unapplied-edit: ${{ inputs.on-unapplied-edit }}
          show-plan: ${{ inputs.show-plan }}
          before-apply: ${{ inputs.before-apply }}
          clusters: ${{ inputs.clusters }}
          worker-updates: ${{ inputs.worker-updates }}
          auto-upgrade-pools: ${{ inputs.auto-upgrade-pools }}
          max-unavailable: ${{ inputs.max-unavailable }}
          max-surge: ${{ inputs.max-surge }}
          one-zone-at-a-time: ${{ inputs.one-zone-at-a-time }}
          canary: ${{ inputs.canary }}
          parallel-pools: ${{ inputs.parallel-pools }}
          worker-timeout: ${{ inputs.worker-timeout }}
          max-failures: ${{ inputs.max-failures }}
          soak: ${{ inputs.soak }}
          drain: ${{ inputs.drain }}
          drain-timeout: ${{ inputs.drain-timeout }}
          kubeconfig: ${{ inputs.kubeconfig }}
          wait-for-ingress: ${{ inputs.wait-for-ingress }}
          wait-for-workloads: ${{ inputs.wait-for-workloads }}
          readiness: ${{ inputs.readiness }}
          accept-risks: ${{ inputs.accept-risks }}
          before-master: ${{ inputs.before-master }}
          after-master: ${{ inputs.after-master }}
          health-check: ${{ inputs.health-check }}
          before-worker: ${{ inputs.before-worker }}
          after-worker: ${{ inputs.after-worker }}
          pools: ${{ inputs.pools }}
          window: ${{ inputs.window }}
          time-budget: ${{ inputs.time-budget }}
          continue-by: ${{ inputs.continue-by }}
          max-steps: ${{ inputs.max-steps }}
          rollout-name: ${{ inputs.rollout-name }}
          poll-interval: ${{ inputs.poll-interval }}
          comment: ${{ inputs.comment }}
          notify-url: ${{ secrets.NOTIFY_URL || inputs.notify-url }}
          settle-time: ${{ inputs.settle-time }}
