apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: keys-6
    virt.dev/release: keys-6
  name: vnodes-immutability.keys-6.keys-6
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: keys-6
  policyName: vnodes-immutability.keys-6.keys-6
  validationActions:
  - Deny
