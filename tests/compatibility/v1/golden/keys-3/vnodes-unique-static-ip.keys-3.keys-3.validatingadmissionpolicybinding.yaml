apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    virt.dev/namespace: keys-3
    virt.dev/release: keys-3
  name: vnodes-unique-static-ip.keys-3.keys-3
spec:
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: keys-3
  paramRef:
    parameterNotFoundAction: Allow
    selector: {}
  policyName: vnodes-unique-static-ip.keys-3.keys-3
  validationActions:
  - Deny
