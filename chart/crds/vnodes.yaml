apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vnodes.virt.dev
spec:
  group: virt.dev
  scope: Namespaced
  names: {kind: VNode, listKind: VNodeList, plural: vnodes, singular: vnode, categories: [nodemill]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Driver, type: string, jsonPath: .spec.driver}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Static IP, type: string, jsonPath: .spec.staticIP}
        - {name: Node, type: string, jsonPath: .status.k8sNodeName}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Address, type: string, jsonPath: ".status.addresses[0].address", priority: 1}
        - {name: Image, type: string, jsonPath: .spec.image.name, priority: 1}
        - {name: Host, type: string, jsonPath: .spec.host, priority: 1}
      schema:
        openAPIV3Schema:
          description: One machine. The machine and its Node take this object's name.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            # No field has a default: one added later would differ from the stored spec, which is immutable.
            spec:
              description: What the machine is made of. It names things, and holds no path or endpoint.
              type: object
              properties:
                driver: {description: What runs the machine., type: string, enum: [libvirt, openstack, kwok]}
                host: {description: The libvirt host that it runs on., type: string, maxLength: 100}
                image:
                  description: The image that it boots.
                  type: object
                  maxProperties: 1
                  properties:
                    name: {type: string, minLength: 1}
                    id: {type: string, minLength: 1}
                cloudInit:
                  description: Its first-boot configuration.
                  type: object
                  required: [configMap]
                  properties:
                    configMap: {description: A ConfigMap of this namespace., type: string, maxLength: 253}
                kubernetesVersion: {description: The version of its kubelet., type: string}
                staticIP:
                  description: The address of its first interface.
                  type: string
                  maxLength: 45
                  x-kubernetes-validations:
                    - {rule: isIP(self), message: must be an IPv4 or IPv6 address}
                firmware: {description: What boots its image on libvirt., type: string, enum: [bios, uefi]}
                chipset: {description: Its chipset on libvirt., type: string, enum: [i440fx, q35]}
                cpu:
                  description: Its CPU topology.
                  type: object
                  properties:
                    model: {description: "host-passthrough, host-model, or a named model.", type: string}
                    cores: {description: Cores in a socket., type: integer, minimum: 1, maximum: 4096}
                    sockets: {description: Sockets., type: integer, minimum: 1, maximum: 4096}
                    threads: {description: Threads in a core., type: integer, minimum: 1, maximum: 4096}
                    dedicatedCpuPlacement: {description: Pins it to CPUs of its own., type: boolean}
                memory:
                  description: Its memory.
                  type: object
                  properties:
                    guest:
                      description: What the guest sees, such as 8Gi.
                      type: string
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: isQuantity(self) && quantity(self).isGreaterThan(quantity('0'))
                          message: must be a positive quantity, such as 8Gi
                    hugepages:
                      type: object
                      required: [pageSize]
                      properties:
                        pageSize: {type: string, enum: [2Mi, 1Gi]}
                devices:
                  description: Its disks and network interfaces.
                  type: object
                  properties:
                    disks:
                      description: The disks. The first one holds the image.
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          retain: {description: Stays with the slot when the machine goes., type: boolean}
                          sizeGiB: {description: The size. A root disk defaults to its image's., type: integer, minimum: 1}
                          disk:
                            type: object
                            properties:
                              bus: {description: "How it is attached, such as virtio.", type: string}
                    hostDevices:
                      description: Devices of the host, by kind. The driver picks free ones.
                      type: array
                      maxItems: 64
                      items:
                        type: object
                        required: [count]
                        x-kubernetes-validations:
                          - {rule: has(self.pciSelector) != has(self.mediatedType), message: needs either pciSelector or mediatedType}
                        properties:
                          name: {type: string}
                          count: {type: integer, minimum: 1}
                          pciSelector: {type: string, pattern: "^[0-9a-f]{4}:[0-9a-f]{4}$"}
                          mediatedType: {type: string}
                    interfaces:
                      description: The network interfaces.
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          model: {description: "The emulated card, such as virtio.", type: string}
                          network: {description: A network that the driver offers. Defaults to the driver's own., type: string}
                          masquerade: {description: Connects through a NAT network., type: object}
                          bridge: {description: Connects to a bridge of the host., type: object}
                          macAddress:
                            description: A unicast MAC address.
                            type: string
                            pattern: ^[0-9A-Fa-f][02468ACEace](:[0-9A-Fa-f]{2}){5}$
                openstack:
                  description: The server, as the v1beta1 machine spec of Cluster API's OpenStack provider spells it.
                  type: object
                  properties:
                    flavor: {type: string}
                    flavorID: {type: string}
                    availabilityZone: {type: string}
                    sshKeyName: {type: string}
                    configDrive: {type: boolean}
                    trunk: {type: boolean}
                    tags: {type: array, items: {type: string}}
                    rootVolume: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    serverGroup: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    additionalBlockDevices: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    ports: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    securityGroups: {type: array, items: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                    schedulerHintAdditionalProperties:
                      type: array
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    serverMetadata:
                      type: array
                      items:
                        type: object
                        required: [key, value]
                        properties:
                          key: {type: string, maxLength: 255}
                          value: {type: string, maxLength: 255}
                kwok:
                  description: The simulated Node.
                  type: object
                  properties:
                    capacity:
                      description: Resources, over those that follow from cpu and memory.
                      type: object
                      additionalProperties: {type: string, pattern: '^[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+|[mkMGTP]|[KMGTP]i)?$'}
                    labels: {type: object, additionalProperties: {type: string}}
                    taints:
                      type: array
                      items:
                        type: object
                        required: [key, effect]
                        properties:
                          key: {type: string}
                          value: {type: string}
                          effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
            status:
              description: What was last seen of the machine.
              type: object
              properties:
                phase: {description: Where it is in its life., type: string}
                launchTime: {description: When it was created., type: string}
                machineID: {description: Its ID on the backend., type: string}
                host: {description: "Where it runs, as far as the backend tells.", type: string}
                hold:
                  description: Why and since when a person holds it.
                  type: object
                  properties:
                    reason: {type: string}
                    since: {type: string}
                drift: {description: How it differs from what it was made as., type: array, items: {type: string}}
                k8sNodeName: {description: "Its Node, once it has joined.", type: string}
                addresses:
                  type: array
                  nullable: true
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      address: {type: string}
                conditions:
                  type: array
                  nullable: true
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      lastHeartbeatTime: {type: string}
                      lastTransitionTime: {type: string}
                nodeInfo:
                  description: What its Node reports.
                  type: object
                  nullable: true
                  properties:
                    architecture: {type: string}
                    bootID: {type: string}
                    containerRuntimeVersion: {type: string}
                    kernelVersion: {type: string}
                    kubeProxyVersion: {type: string}
                    kubeletVersion: {type: string}
                    machineID: {type: string}
                    operatingSystem: {type: string}
                    osImage: {type: string}
                    systemUUID: {type: string}
