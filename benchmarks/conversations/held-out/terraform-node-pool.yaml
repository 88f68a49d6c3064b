repo: git.example.com/ostrel/platform
time: 2026-08-19T11:00:00+02:00
recalled:
  - Terraform state lives in the tf-state bucket, one prefix per environment.
messages:
  - user: |
      add a node pool for the batch jobs. 8 cpu, autoscale 0-20
  - edit: envs/prod/pools.tf
  - command: terraform plan
    ok: true
    output: 'Plan: 1 to add, 0 to change, 0 to destroy.'
  - assistant: |
      The plan adds one pool. State is in the tf-state bucket under the prod prefix. Apply?
  - user: |
      no. prod applies only happen from the pipeline after merge, never from a shell
  - assistant: |
      Understood. Should the pool use spot instances?
  - user: |
      on-demand
  - user: |
      wait no, scratch that, the jobs checkpoint every minute now. batch goes on spot, it's a third of the price and a preemption costs us nothing
  - edit: envs/prod/pools.tf
  - assistant: |
      Switched to spot. Zone b has the lowest price, but us-east is cheaper still if you want a second cluster.
  - user: |
      customer contracts say data stays in the EU so us regions are out
  - command: gh pr create --fill
    ok: true
    output: https://git.example.com/ostrel/platform/pull/611
  - assistant: |
      Opened PR 611, in the existing region.
  - user: |
      thx. tag it low priority
  - command: gh pr edit 611 --add-label low
    ok: true
    output: ok
memories:
  - type: constraint
    text: Production Terraform applies run only from the pipeline after merge, never from a shell.
    quotes:
      - prod applies only happen from the pipeline after merge, never from a shell
  - type: decision
    text: 'Batch jobs run on spot instances: they cost a third as much and jobs checkpoint every minute.'
    quotes:
      - batch goes on spot, it's a third of the price and a preemption costs us nothing
  - type: constraint
    text: Customer contracts require data to stay in the EU, ruling out US regions.
    quotes:
      - customer contracts say data stays in the EU so us regions are out
