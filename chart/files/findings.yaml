# Every warning about values, by subject and code. Users write the codes into `acknowledge`, so a code never changes.
# Each <word> is filled in. An entry with `note: true` describes a set-up that is right, and fails no strict lint.
Host names:
  dotted-name:
    effect: >-
      Nova turns the dots of <name> into dashes in the host name, so the cloud controller finds no server for the Node,
      and deletes it
    fix: <remedy>
  shared-node-name:
    effect: every machine registers with this one name or address, so at most one becomes a working Node
    fix: remove it, or use a template such as {{ local_hostname }}
  unexpanded-template:
    effect: Ignition fills in no {{ templates }}, so kubeadm gets this text as it is and the machine never joins
    fix: set osDistro to flatcar and leave the name to nodemill, or use a variable that one of your commands expands

cloud-init:
  jinja-syntax:
    effect: cloud-init reads this as a Jinja template and fails, or drops a part of it, so the machine is not set up
    fix: put {% raw %} and {% endraw +%} around text with {{, {% or {#, and use single quotes in a template of your own
  jinja-variable:
    effect: cloud-init has no variable <name>, so it puts an error marker in its place or sets nothing up
    fix: put {% raw %} and {% endraw +%} around the text, or use a variable that `cloud-init query` lists
  joined-line:
    effect: Jinja drops the line break after a closing %}, so the next line is joined to this one or wrongly indented
    fix: close that tag with +%}
  literal-tag:
    effect: the data of these VNodes has no {{, so cloud-init takes it for no template, and this tag stays in the text
    fix: remove the tags for this group, or write {{ '{#' }} for each {#
  unquoted-text:
    effect: Cluster API writes this into cloud-init's YAML without quotes, where it is no longer text
    fix: put double quotes inside the value
  indented-file:
    effect: Cluster API writes this into a YAML block, which loses or trips over the indentation of the first line
    fix: start the content with a line that is not indented, or give it in base64
  file-owner:
    effect: cloud-init writes files before it creates <name>, fails here, and skips the files that follow
    fix: leave out owner, and run chown in preKubeadmCommands
  file-encoding:
    effect: this content is not in <encoding>, so cloud-init fails here, and skips the files that follow
    fix: remove encoding, or give the content in base64
  not-a-public-key:
    effect: this is no SSH public key, so it lets nobody log in
    fix: paste the whole line of the .pub file
  no-default-user:
    effect: with these users cloud-init leaves out the image's own, so machineSSHKeyName gives no login
    fix: "add {name: default} to users, which replaces the control plane's machines"

containerd:
  mirror-path:
    effect: containerd <treatment>, so pulls go to the wrong path and fall back to the registry itself
    fix: <remedy>
  hub-mirror:
    effect: containerd looks up mirrors by an image's own host, which for nearly all of Docker Hub is docker.io
    fix: list the mirror under docker.io
  default-login:
    effect: containerd looks up a login by the registry's own host, so this one is never used
    fix: name each registry
  not-a-certificate:
    effect: this holds no PEM certificate, so machines trust nothing more, and pulls from that registry fail
    fix: give the text from BEGIN CERTIFICATE to END CERTIFICATE

Kubelet flags:
  unknown-flag:
    effect: the kubelet <version> has no flag --<name>, and does not start with it
    fix: <remedy>
  flag-with-space:
    effect: systemd splits the kubelet's flags at this space, and the kubelet does not start
    fix: remove the space
  flag-value:
    effect: the kubelet cannot read this value, and does not start
    fix: write it as <example>
  in-tree-provider:
    effect: the kubelet <version> has no cloud provider <name>, and does not start
    fix: use external, with a cloud controller
  no-cloud-provider:
    effect: "this null also removes cloud-provider: external"
    fix: write {} to keep that

Health checks:
  never-repaired:
    effect: of <machines> this allows none to be unhealthy, so none is ever repaired
    fix: give a number, such as 1
  range-above-one:
    effect: a single unhealthy machine is outside this range, so it is never repaired
    fix: start the range at 0 or 1, and end it at 1 or more
  healthy-condition:
    effect: a healthy Node has <condition>, so every machine is replaced again and again
    fix: give the status of a Node that is failing
  hasty-condition:
    effect: a new Node has Ready=False until its network is up, so it may be replaced before it is ever ready
    fix: give a timeout of some minutes
  unknown-condition:
    effect: no Node has the condition <name>, so this never repairs a machine
    fix: use the type Ready, with the status "False" or Unknown
  short-drain:
    effect: VMs that are still migrating after <timeout> die with their machine
    fix: set nodeDrainTimeout to 0 to wait for them, or to the limit that you want

The autoscaler:
  no-capacity:
    effect: node group '<group>' may not scale up from zero
    fix: set capacity.cpu and capacity.memory
  capacity-unit:
    effect: this means <amount>, so Pods are scheduled for a machine that does not exist
    fix: add a unit, as in <example>
  no-accelerator-label:
    effect: >-
      a new Node offers its GPUs only after some minutes, and without the label cluster-api/accelerator the autoscaler
      adds more machines meanwhile
    fix: set that label in nodeLabels to the card's name, which replaces the group's machines
  autoscaler-skew:
    effect: the autoscaler <tag> simulates another scheduler than that of Kubernetes <version>, and may scale wrongly
    fix: choose a tag of the cluster's minor version
  old-autoscaler:
    effect: before v1.33.1, the autoscaler cannot scale a group up from zero under Cluster API 1.11 or later
    fix: choose a later tag

OpenStack:
  large-user-data:
    effect: machines get about <size> KiB of user data, and Nova creates none with more than 48 KiB
    fix: build certificates and large files into the image, or download them in a command
  many-metadata:
    effect: Nova creates no server with more than 128 metadata entries, unless your quota is higher
    fix: remove some
  shared-address:
    effect: <machines> would have this one address, so only the first of them starts
    fix: remove it, or give it to one group of one machine that does not surge
  not-a-uuid:
    effect: this ID is not a UUID, so the template will be refused
    fix: give the ID, or use a name
  no-credentials:
    effect: no credentials are given, so machines need the Secret <name>
    fix: create it, or set clouds or cloudCredentialsSecretName
  closed-port:
    effect: the machines do not listen on <port>, as CAPO expects
    fix: give controlPlane.kubeadmConfigSpec that bindPort, in initConfiguration and in joinConfiguration

The release:
  disabled-release:
    effect: nothing is rendered
    fix: remove this key to deploy the release
  no-groups:
    effect: there are no node groups, not even md-0, which the openstack-cluster chart has by default
    fix: list each under nodeGroups
  version-skew:
    effect: "version skew: <version> is newer than the cluster's <cluster>"
    fix: upgrade the control plane first
  unused-key:
    effect: this is not used <when>
    fix: remove what does not apply
  unused-cloud-name:
    effect: this only picks an entry of clouds
    fix: to use another cloud of an existing Secret, set machineSpec.identityRef.cloudName
  unused-count:
    effect: this is not used while the group is autoscaled
    fix: "to empty it, set autoscale: false"
  further-disk:
    effect: this is a further disk of <size> GiB
    fix: set additionalBlockDevices.<name>.size
  no-controller:
    effect: only the controller runs GpuJobs
    fix: set controller.enabled
  skipped-keys:
    effect: skipping <keys>
    fix: <remedy>
    note: true
  uninstalled-addons:
    effect: skipping addons. If this release has them now, swapping its chart uninstalls them
    fix: install them as a release of their own, and see nodemill adopt

YAML:
  retyped-text:
    effect: YAML reads <change>
    fix: put it in quotes to keep it
  dropped-word:
    effect: YAML drops a word that starts with <character> here
    fix: put the text in quotes
  cut-secret:
    effect: YAML ends this text at a comma, and takes the rest for a key
    fix: put the text in quotes
  question-mark:
    effect: Helm cannot read a ? in unquoted text between brackets
    fix: put the text in quotes
  invisible-character:
    effect: this line has an invisible character or a curly quote, which YAML takes for text
    fix: type it again
  repeated-key:
    effect: this key repeats the one on line <line>, and replaces it
    fix: keep one
  late-merge:
    effect: Helm lets << override line <line>
    fix: move << to the top
  no-final-newline:
    effect: Helm 3 and 4 read this text differently
    fix: end the file with a newline
  utf-16:
    effect: Helm 4 cannot read UTF-16
    fix: save the file as UTF-8
  further-document:
    effect: a further document starts here; Helm 4 and nodemill merge it, but Helm 3 ignores it
    fix: give it a file of its own
  erasing-null:
    effect: this null erases the value from <source>
    fix: remove the key to keep that value
  dropped-groups:
    effect: this drops the node groups <names>
    fix: to keep them, write maps in every layer
  no-values-under-key:
    effect: this file has no values under that key
    fix: correct the key, or leave out the file
