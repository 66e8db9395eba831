name: karpenter
default: true
repo: https://github.com/aws/karpenter-provider-aws
modules:
  - github.com/aws/karpenter-provider-aws
  - github.com/aws/karpenter
  - github.com/awslabs/karpenter
main: [cmd/controller, karpenter]

# Early releases choose between the real cloud provider and a fake one with this tag.
build_tags: [aws]

# Core's controllers are the only callers of much of the provider.
follow:
  sigs.k8s.io/karpenter: https://github.com/kubernetes-sigs/karpenter
  github.com/aws/karpenter-core: https://github.com/kubernetes-sigs/karpenter

creates: [NodeClaim, Machine]
chart: [charts/karpenter]
crds: [pkg/apis/crds, charts/karpenter/crds]

# `preview` comes first: the other copies are made after tagging, so at a tag they describe the release before.
published_policy:
  - website/content/en/preview/getting-started/getting-started-with-karpenter/cloudformation.yaml
  - website/content/en/preview/getting-started/getting-started-with-eksctl/cloudformation.yaml
  - website/content/en/preview/getting-started/cloudformation.yaml
  - website/content/en/docs/getting-started/cloudformation.yaml
  - docs/aws/karpenter.cloudformation.yaml
