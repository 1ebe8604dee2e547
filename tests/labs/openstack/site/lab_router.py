"""Neutron's own routers. No agent is there to report that a floating IP is up, and CAPO waits for that."""

from neutron.services.l3_router.l3_router_plugin import L3RouterPlugin


class Plugin(L3RouterPlugin):
    def update_floatingip(self, context, id, floatingip):
        updated = super().update_floatingip(context, id, floatingip)
        self.update_floatingip_status(context, id, "ACTIVE" if updated["port_id"] else "DOWN")
        return updated
