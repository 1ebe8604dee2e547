"""A pool is anything that owns machines. Each module here defines one kind of pool, and is found without a list."""

from importlib import import_module
from pkgutil import iter_modules

from nodemill.objects.kinds import Kind
from nodemill.plan.pools.control_plane import ControlPlane, owns_machines
from nodemill.plan.pools.pool import Pool

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


POOL_TYPES = {
    pool_type.kind: pool_type
    for pool_type in (*Pool.__subclasses__(), *ControlPlane.__subclasses__())
    if pool_type is not ControlPlane
}


def pool_type_of(kind: Kind) -> type[Pool] | None:
    return POOL_TYPES.get(kind) or (ControlPlane if owns_machines(kind) else None)


__all__ = ["POOL_TYPES", "Pool", "pool_type_of"]
