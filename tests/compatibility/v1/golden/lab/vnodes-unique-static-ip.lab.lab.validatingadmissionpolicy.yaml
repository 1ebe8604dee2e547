apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    virt.dev/namespace: lab
    virt.dev/release: lab
  name: vnodes-unique-static-ip.lab.lab
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: "object.?spec.?staticIP.hasValue() && (oldObject == null || oldObject.?spec.?staticIP != object.?spec.?staticIP)"
    name: takes-an-address
  matchConstraints:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lab
    resourceRules:
    - apiGroups:
      - virt.dev
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - vnodes
  paramKind:
    apiVersion: virt.dev/v1alpha1
    kind: StaticIPAllocation
  validations:
  - expression: size(variables.conflicts) == 0
    messageExpression: "'conflicting static IP allocation exists: ' + variables.conflicts[0].?hwAddress.orValue('') + '/' + variables.conflicts[0].ipAddress"
    reason: Invalid
  variables:
  - expression: object.spec.staticIP
    name: address
  - expression: "variables.address.contains(':')"
    name: isIPv6
  - expression: "object.metadata.?labels[?'virt.dev/group'].hasValue() && object.metadata.?labels[?'virt.dev/slot'].hasValue() ? object.metadata.labels['virt.dev/group'] + '/' + object.metadata.labels['virt.dev/slot'] : object.metadata.name"
    name: claimant
  - expression: "params.?allocations.orValue([]).filter(entry, has(entry.ipAddress) && (variables.isIPv6 ? ip(entry.ipAddress) == ip(variables.address) : entry.ipAddress == variables.address) && entry.?owner.orValue('') != variables.claimant)"
    name: conflicts
