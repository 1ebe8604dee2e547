apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: keys-3
    virt.dev/release: keys-3
  name: vnodes-immutability.keys-3.keys-3
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: keys-3
  policyName: vnodes-immutability.keys-3.keys-3
  validationActions:
  - Deny
