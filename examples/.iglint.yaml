# A manifest does not record the kOps version, the target or the feature flags, and some traps depend on them.
overrides:
- paths: [max-price-with-mixed-policy/]
  kops-version: 1.12.3
- paths: [needs-update-loop/]
  kops-version: 1.15.2
- paths: [rolling-update-gives-up/]
  kops-version: 1.17.2
- paths: [spotinst-with-terraform/]
  kops-version: 1.18.0
  kops-target: terraform
  kops-feature-flags: [+Spotinst]
