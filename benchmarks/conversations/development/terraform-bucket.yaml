repo: example.com/northfen/infra
time: 2026-06-02T09:00:00+02:00
recalled:
  - Terraform changes are applied only from CI.
messages:
  - user: |
      add a bucket for the audit exports, copy whatever the logs one does
  - command: cat modules/logs/main.tf
    ok: true
    output: resource "aws_s3_bucket" "logs" { provider = aws.use1 }
  - edit: modules/audit/main.tf
  - assistant: |
      Added, with the same provider as the logs bucket, us-east-1. Terraform changes are applied only from CI, so I'll only plan.
  - user: |
      NO. those exports have names in them. Customer data does not leave eu-central-1, it is in every contract we have signed.
  - edit: modules/audit/main.tf
  - command: terraform plan
    ok: false
    output: 'Error: state lock table "tf-locks" not found'
  - user: |
      your checkout is ancient. we moved state to Terraform Cloud on 18 May. pull
  - command: git pull --rebase --autostash && terraform init && terraform plan
    ok: true
    output: 'Plan: 3 to add, 0 to change, 0 to destroy.'
  - assistant: |
      Three resources to add, in Frankfurt. Who should review?
  - user: |
      anything with IAM in it needs Ingrid's sign-off, so her
  - assistant: |
      I'll put her on the pull request.
memories:
  - type: constraint
    text: Customer data must stay in eu-central-1, as the customer contracts require.
    quotes:
      - Customer data does not leave eu-central-1, it is in every contract we have signed.
  - type: event
    text: Terraform state moved to Terraform Cloud on 18 May 2026.
    quotes:
      - we moved state to Terraform Cloud on 18 May
  - type: constraint
    text: Any change involving IAM needs Ingrid's sign-off.
    quotes:
      - anything with IAM in it needs Ingrid's sign-off
