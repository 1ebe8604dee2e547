apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vnodegroups.virt.dev
spec:
  group: virt.dev
  scope: Namespaced
  names: {kind: VNodeGroup, listKind: VNodeGroupList, plural: vnodegroups, singular: vnodegroup, categories: [nodemill]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Driver, type: string, jsonPath: .spec.template.driver}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Up-to-date, type: integer, jsonPath: .status.updatedReplicas}
        - {name: State, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Paused, type: boolean, jsonPath: .spec.paused}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: The VNodes that a node group should have, and how to get there from those that it has.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [replicas, members, template, rollout]
              x-kubernetes-validations:
                - {rule: self.replicas == size(self.members), message: replicas must be the number of members}
              properties:
                replicas: {description: The number of members., type: integer, minimum: 0}
                paused: {description: Holds back every change to the group's machines., type: boolean}
                deletionProtection: {description: Keeps the machines running if this object is deleted., type: boolean}
                template:
                  description: The part of a VNode's spec that all members share. It is checked when a VNode is made from it.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                members:
                  description: Each slot's VNode, and what its spec adds to the template.
                  type: array
                  maxItems: 5000
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [slot, name]
                    properties:
                      slot: {type: integer, minimum: 0}
                      name: {type: string, maxLength: 63}
                      host: {type: string, maxLength: 100}
                      failureDomain: {type: string, maxLength: 255}
                      macAddress: {type: string, pattern: "^[0-9A-Fa-f][02468ACEace](:[0-9A-Fa-f]{2}){5}$"}
                      staticIP:
                        type: string
                        maxLength: 45
                        x-kubernetes-validations:
                          - {rule: isIP(self), message: must be an IPv4 or IPv6 address}
                rollout:
                  description: How machines are replaced.
                  type: object
                  properties:
                    type: {type: string, enum: [RollingUpdate, OnDelete]}
                    deletePolicy: {type: string, enum: [Random, Newest, Oldest]}
                    maxUnavailable: &budget
                      x-kubernetes-int-or-string: true
                      minimum: 0
                      pattern: ^[0-9]+%$
                    maxSurge: *budget
                pauseBetweenBatchesSeconds: {description: How long to wait after each batch is ready., type: integer, minimum: 0}
                gpus: {description: How many GPUs a machine is meant to have., type: integer, minimum: 0}
                readyPort: {description: A TCP port that a ready machine answers on., type: integer, minimum: 1, maximum: 65535}
                nodeLabels:
                  description: Labels that the kubelet may not set, to put on the Nodes after they join.
                  type: object
                  additionalProperties: {type: string}
                nodeDrainTimeoutSeconds: {description: How long a Node may take to drain; 0 for no limit., type: integer, minimum: 0}
                healthCheck:
                  description: When to replace a machine whose Node is unhealthy. Without maxUnhealthy, the limit is 40 %, and at least one.
                  type: object
                  properties:
                    maxUnhealthy: *budget
                    unhealthyRange: {type: string, pattern: '^\[[0-9]+-[0-9]+\]$'}
                    nodeStartupTimeoutSeconds: {type: integer, minimum: 0}
                    unhealthyConditions:
                      type: array
                      items:
                        type: object
                        required: [type, status, timeoutSeconds]
                        properties:
                          type: {type: string}
                          status: {type: string, enum: ["True", "False", Unknown]}
                          timeoutSeconds: {type: integer, minimum: 0}
            status:
              type: object
              default: {observedGeneration: -1}  # or Flux and Helm would take a group with no status for ready
              properties:
                observedGeneration: {type: integer}
                replicas: {description: The machines that exist., type: integer, minimum: 0}
                readyReplicas: {description: Those that are ready., type: integer, minimum: 0}
                updatedReplicas: {description: Those that are members., type: integer, minimum: 0}
                retainedDisks: {description: 'The retained disks that exist, each as slot/name.', type: array, items: {type: string}}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer}
                      lastTransitionTime: {type: string, format: date-time}
