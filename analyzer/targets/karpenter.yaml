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
  - website/content/en/docs/getting-started/eksctl.yaml
  - pkg/cloudprovider/aws/docs/eks-config.yaml
  - docs/aws/eks-config.yaml
  - docs/aws/karpenter.cloudformation.yaml

assumptions:
  - name: reserved-nodeclaims
    reason: >-
      A NodeClaim gets a reservation's label only by launching into a reservation that its node class selects.
      Reserved NodeClaims that exist already keep the call alive after the selector terms are removed.
    anchor: capacity-reservation-id
    field: {kind: NodeClaim, path: [metadata, labels, karpenter.k8s.aws/capacity-reservation-id]}
    only_if:
      - - subject: {setting: feature-gates.ReservedCapacity}
        - subject: {kind: EC2NodeClass, path: [spec, capacityReservationSelectorTerms]}
  - name: spot-launches
    reason: A launch makes a spot request only for a NodePool that allows spot, as one that names no capacity type does.
    anchor: spot
    resource_type: spot-instances-request
    only_if:
      - - subject: {kind: NodePool, path: [spec, template, spec, requirements]}
          test: allows
          value: karpenter.sh/capacity-type=spot
        - subject: {kind: NodePool, path: [spec, template, metadata, labels, karpenter.sh/capacity-type]}
          test: equals
          value: on-demand
          negated: true
  - name: reserved-launches
    reason: A launch names a capacity reservation only if the node class selects some and a NodePool allows them.
    anchor: capacity-reservation-id
    resource_type: capacity-reservation
    only_if:
      - - subject: {kind: EC2NodeClass, path: [spec, capacityReservationSelectorTerms]}
        - subject: {setting: feature-gates.ReservedCapacity}
        - subject: {kind: NodePool, path: [spec, template, spec, requirements]}
          test: allows
          value: karpenter.sh/capacity-type=reserved
  - name: placement-group-launches
    reason: A launch names a placement group only if the node class selects one.
    anchor: /placement-group-id
    resource_type: placement-group
    only_if:
      - - subject: {kind: EC2NodeClass, path: [spec, placementGroupSelector]}
          test: present
  - name: tags-instances
    reason: The IDs that are given to CreateTags are those of instances.
    anchor: instance-state-name
    action: ec2:CreateTags
    resource_type: instance
    only_if: [[]]
