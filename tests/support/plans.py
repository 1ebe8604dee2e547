"""Plans between values that are given as data."""

from nodemill.objects.writer import to_yaml
from nodemill.plan.compare import Base
from nodemill.rendering.fleet import resolve
from nodemill.rendering.objects import objects
from nodemill.trace.plans import traced_plan
from nodemill.values.files import ValuesFile
from nodemill.values.layers import load


def fleet_of(*layers):
    """Each layer is read as a file named by its number, so that causes have lines."""
    texts = {f"{number}.yaml": to_yaml(layer).encode() for number, layer in enumerate(layers)}
    return resolve(load([ValuesFile(name) for name in texts], read=texts.__getitem__), "prod", "default")


def plan_between(old, new, knows_values=True):
    return traced_plan(Base(list(objects(old, with_pinned=True)), "main"), [new], [old] if knows_values else [])
