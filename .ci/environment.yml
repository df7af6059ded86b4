# The real tools behind `npm run test:real`.
name: rolling-upgrade-tools
channels: [conda-forge]
dependencies:
  - terraform=1.15.5
  - opentofu=1.11.5
  - terragrunt=1.0.6
  - terraform-provider-aws=6.46.0
  - terraform-provider-azurerm=4.74.0
  - terraform-provider-google=7.33.0
  - terraform-provider-time=0.14.0
  - nodejs=24.16.0
  - act=0.2.87
  - actionlint=1.7.12
  - shellcheck=0.11.0
  - zizmor=1.23.1
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - etcd=3.4.16
