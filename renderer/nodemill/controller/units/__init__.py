"""What is rolled out as one: a VNodeGroup with its VNodes, or a hand-written VNode."""

from collections import defaultdict
from collections.abc import Iterator

from nodemill.common.names import shorten
from nodemill.controller.units.group import Group, Remnant
from nodemill.controller.units.lone import TAKEN_BY, Lone
from nodemill.controller.units.unit import Context, Unit
from nodemill.objects import kinds
from nodemill.objects.metadata import GROUP_LABEL, annotations_of, labels_of, release_of


def units(context: Context) -> Iterator[Unit]:
    groups = {
        name: item for name, item in context.store.all(kinds.VNODE_GROUP).items() if release_of(item) == context.release
    }
    by_group = defaultdict(list)
    for name, vnode in context.store.all(kinds.VNODE).items():
        group = labels_of(vnode).get(GROUP_LABEL)
        if group and release_of(vnode) == context.release:
            by_group[group].append(vnode)
        elif not group and (annotations_of(vnode).get(TAKEN_BY) or release_of(vnode)) in ("", context.release):
            yield Lone(context, shorten(f"vnode.{name}"), vnode, [vnode])
    for name in sorted(groups.keys() | by_group.keys()):
        yield (Group if name in groups else Remnant)(context, name, groups.get(name), by_group[name])
