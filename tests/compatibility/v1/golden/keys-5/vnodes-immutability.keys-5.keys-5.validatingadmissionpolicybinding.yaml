apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: keys-5
    virt.dev/release: keys-5
  name: vnodes-immutability.keys-5.keys-5
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: keys-5
  policyName: vnodes-immutability.keys-5.keys-5
  validationActions:
  - Deny
