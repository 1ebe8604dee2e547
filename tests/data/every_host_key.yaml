# Every key that places a libvirt group on its hosts, or chooses its platform.
machineImage: debian-12
drivers:
  libvirt:
    autostart: false
    hosts:
      a: {uri: "qemu+ssh://a.example.org/system", state: active}
      b: {uri: "qemu+ssh://b.example.org/system", state: lost}
      c: {uri: "qemu+ssh://c.example.org/system", state: draining}
      d: {uri: "qemu+ssh://d.example.org/system"}
      e: {uri: "qemu+ssh://e.example.org/system"}
nodeGroups:
  web:
    driver: libvirt
    machineCount: 12
    hosts: [a, b, a, c]
    addedHosts: [d, e]
    firmware: uefi
    chipset: q35
