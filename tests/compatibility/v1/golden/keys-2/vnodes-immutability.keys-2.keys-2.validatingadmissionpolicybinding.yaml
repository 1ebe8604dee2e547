apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: keys-2
    virt.dev/release: keys-2
  name: vnodes-immutability.keys-2.keys-2
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: keys-2
  policyName: vnodes-immutability.keys-2.keys-2
  validationActions:
  - Deny
