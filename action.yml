name: Terraform Rolling Upgrade
description: Apply Terraform and upgrade Kubernetes workers in time-boxed runs that continue by themselves.
branding:
  icon: refresh-cw
  color: purple

inputs:
  command:
    description: '`plan`, `apply`, `workers`, `continue`, `status`, `pause`, `resume` or `abandon`. `auto` is `plan` on a pull request, `continue` on a schedule, `apply` on a push, and on a dispatch its `command` input, or else `apply`.'
    default: apply
  path:
    description: The Terraform root module, relative to the workspace.
    default: .
  workspace:
    description: An existing Terraform workspace to select.
  variables:
    description: Variable values, written as in a tfvars file. They win over `var-file`.
  var-file:
    description: Variable files, one a line, relative to `path`.
  backend-config:
    description: Backend settings as `key=value`, or files relative to `path`, one a line.
  terraform-binary:
    description: The program to run, which may be `terragrunt`. Without it, `terraform` is used, or else `tofu`.
  lock-timeout:
    description: How long to wait for the state lock.
    default: 5m
  allow-destroy:
    description: Addresses of clusters or pools that may be deleted or replaced, one a line. Each entry works once.
  plan-digest:
    description: 'Start only if the plan matches this output of `command: plan`, and hold every later apply of the rollout to that plan.'
  ignore-diffs:
    description: '`address:attribute` patterns whose changes are noise, one a line. `*` matches anything.'
  on-unapplied-edit:
    description: "What to do when Terraform silently ignores an edit to a cluster: `warn`, `fail`, or `apply`, which makes a `kube_version` or `operating_system` edit through the cloud's API and fails on any other."
    default: warn
  show-plan:
    description: "Show Terraform's own rendering of the plan in the log, the summary and the comment."
    default: 'false'
  before-apply:
    description: A shell command that may refuse a plan, whose JSON is at `$ROLLOUT_PLAN_JSON`.
  clusters:
    description: Terraform addresses, names, IBM CRNs, GKE resource names, EKS ARNs or AKS resource ids to roll, one a line, in order. Without it, every cluster in the state.
  worker-updates:
    description: "`minor` rolls workers that are behind the master's minor or their pool's operating system. `all` also rolls patches, and on EKS and AKS new node images."
    default: minor
  auto-upgrade-pools:
    description: "On GKE and AKS, `leave` leaves pools with auto-upgrade to the cloud. `roll` takes them to the master's version now."
    default: leave
  max-unavailable:
    description: How many workers may be down, as a count or a percentage rounded up. It caps the cluster and each pool.
    default: 20%
  max-surge:
    description: On IBM, how many workers are added to each pool and zone before old ones go, as a count or a percentage rounded up.
    default: '0'
  one-zone-at-a-time:
    description: Upgrade in only one zone at any moment.
    default: 'true'
  canary:
    description: How many workers go first, each alone. Where the cloud paces the nodes, it counts pools.
    default: '1'
  parallel-pools:
    description: Where the cloud paces the nodes, how many pools are upgraded at once, as a count or `all`.
    default: '1'
  worker-timeout:
    description: How long a worker's upgrade may take before it counts as failed, and how long nothing may move before the rollout has stalled.
    default: 90m
  max-failures:
    description: How many failed workers are tolerated before nothing new starts. They count in later runs too, until they have passed.
    default: '0'
  soak:
    description: How long an upgraded worker stays healthy before its slot frees.
    default: 0s
  drain:
    description: "`safe` evicts a worker's pods first, honouring disruption budgets. `force` also evicts pods without a controller. `off` leaves it to the cloud."
    default: safe
  drain-timeout:
    description: How long a drain may go without an eviction, or wait for the last pods to end.
    default: 30m
  kubeconfig:
    description: The path of a kubeconfig file. Without it, one is fetched from the cloud.
  wait-for-ingress:
    description: Free a slot only when the load balancers or routers that were healthy are healthy again.
    default: 'true'
  wait-for-workloads:
    description: Free a slot only when the workloads that were ready are ready again, evict few replicas at a time of those that have no disruption budget, and steer evicted pods to upgraded nodes.
    default: 'true'
  readiness:
    description: '`standard` stops before an upgrade that is certain to fail, and warns of risks. `strict` also stops on risks, and on checks that could not run.'
    default: standard
  accept-risks:
    description: Ids of findings that do not stop a rollout, one a line. `*` matches anything.
  before-master:
    description: A shell command to run before each upgrade of a master.
  after-master:
    description: A shell command that must pass after each upgrade of a master, before anything else is upgraded.
  health-check:
    description: A shell command that must pass after each upgrade. It is retried until `worker-timeout`.
  before-worker:
    description: A shell command to run before a worker is drained.
  after-worker:
    description: A shell command to run once a worker is back.
  pools:
    description: 'YAML, by pool name: `skip`, or its own `max-unavailable`, `max-surge`, `soak`, `worker-timeout` and the three commands.'
  window:
    description: When master and worker upgrades may start, such as `Mon-Fri 22:00-04:00 Europe/Berlin`, one a line. Without it, always.
  time-budget:
    description: How long a run may take, counted from the job's start and shortened to the job's timeout and to a known expiry of its credentials.
    default: 5h30m
  continue-by:
    description: '`dispatch` starts the next run. `schedule` starts what is safe and leaves at once. `manual` uses the budget and leaves.'
    default: dispatch
  max-steps:
    description: How many runs may work on one rollout.
    default: '100'
  rollout-name:
    description: Identifies the rollout on its branch. Without it, a name is made from `path`, the workspace, `backend-config` and `clusters`. With a `*`, `status` lists every rollout that matches, and is `complete` only when all are, for this run's commit.
  poll-interval:
    description: How often the cluster is read.
    default: 15s
  settle-time:
    description: The longest that the cloud takes to show a request that it has accepted. Workloads are watched for as long after a master's upgrade.
    default: 3m
  comment:
    description: 'Keep one pull request comment and one commit status current. They need `pull-requests: write` and `statuses: write`.'
    default: 'true'
  notify-url:
    description: A webhook, such as Slack's, that is told when a rollout starts, needs a person, pauses, fails or ends. Pass it as a secret.
  github-token:
    description: 'Reads checkpoints and dispatches the follow-up. It needs `contents: read` and `actions: write`.'
    default: ${{ github.token }}
  job-id:
    description: Tells the action which job it runs in. Leave it out.
    default: ${{ job.check_run_id }}

outputs:
  status:
    description: '`planned`, `complete`, `in-progress`, `waiting`, `superseded`, `idle`, `paused`, `abandoned` or `failed`.'
  failure-reason:
    description: Why the status is `failed`; otherwise empty.
  message:
    description: The headline and, for a failure, its cause and remedy, as plain text.
  changes:
    description: '`true` if the plan has real changes or any worker is behind.'
  applied:
    description: '`true` once Terraform has nothing left to apply for this commit.'
  approved:
    description: 'From `command: status`: `true` if this run only carries on a rollout that was approved with the same inputs.'
  workers-total:
    description: How many workers the clusters have.
  workers-upgraded:
    description: How many of them are done.
  workers-remaining:
    description: How many of them are not.
  step:
    description: The number of this run in its rollout.
  eta:
    description: When the roll is forecast to end, in UTC, as in `2027-01-04T13:30:00Z`. It is empty with a `window`, and once the rollout has stopped.
  next-run-url:
    description: The run that carries on, where it is known.
  plan-digest:
    description: Stands for the plan's changes. Pass it to the input of the same name.
  terraform-outputs:
    description: The root outputs that are not sensitive, as a JSON object.
  report-file:
    description: The path of a JSON record of the rollout so far.

runs:
  using: node24
  main: dist/main/index.js
  post: dist/post/index.js
