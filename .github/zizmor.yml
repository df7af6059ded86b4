rules:
  unpinned-uses:
    config:
      policies:
        # The examples cannot name a commit of this repository from inside it.
        OWNER/terraform-rolling-upgrade/*: ref-pin
        '*': hash-pin
  # An environment on the working job would ask for approval again at every step of a rollout.
  secrets-outside-env:
    disable: true
