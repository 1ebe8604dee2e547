"""Labels and taints that the values give as the kubelet's flags, and how they join those of our own keys."""

import re
from collections.abc import Iterator

from nodemill.common.assets import TABLES
from nodemill.common.checksums import canonical_json
from nodemill.common.text import as_text
from nodemill.common.trees import Map, lookup
from nodemill.groups.findings import Draft
from nodemill.groups.labels import KUBELET_ARGS, joined_labels, joined_taints, stops_the_kubelet
from nodemill.objects.kubeadm import JOIN

LABELS, TAINTS = "node-labels", "register-with-taints"

_SPELLINGS = {LABELS, TAINTS, LABELS.replace("-", "_"), TAINTS.replace("-", "_")}
_PATTERNS = TABLES["patterns"]


def given_args(inputs: Map) -> Map:
    args: Map = lookup(inputs, KUBELET_ARGS, {})
    return args


def flag(args: Map, name: str) -> str:
    """The kubelet reads an underscore in a flag's name as a dash."""
    values = (as_text(args[spelling]).strip("\"'") for spelling in (name, name.replace("-", "_")) if spelling in args)
    return ",".join(filter(None, values))


def without_placeholders(text: str) -> str:
    """With a dollar sign for all that only the machine fills in."""
    return re.sub(_PATTERNS["placeholder"], "$", text)


def entries(text: str) -> list[str]:
    """Those of a list with commas that are known before the machine boots."""
    listed = (entry.replace(" ", "") for entry in without_placeholders(text).split(",")) if text else ()
    return [entry for entry in listed if entry and "$" not in entry]


def edits_kubeadm_file(spec: Map) -> bool:
    """A command that does can give any text of that file a meaning."""
    scripts = [spec.get("preKubeadmCommands"), spec.get("files")]
    return bool(re.search(_PATTERNS["kubeadmFile"], canonical_json(scripts)))


def check_flags(draft: Draft, section: str = JOIN) -> None:
    key = ("kubeadmConfigSpec", section, *KUBELET_ARGS[2:])
    args = lookup(draft.settings, key, {})
    if _SPELLINGS.isdisjoint(args):
        return

    def refuse(message_id: str, name: str, entry: str) -> None:
        draft.refuse(message_id, (*key, name if name in args else name.replace("-", "_")), entry)

    for entry in filter(None, flag(args, LABELS).split(",")):
        if stops_the_kubelet(label := entry.partition("=")[0].strip(" ")):
            refuse("reservedFlagLabel", LABELS, label)
    for message_id, name, entry in _malformed(args):
        if not edits_kubeadm_file(draft.settings["kubeadmConfigSpec"]):
            refuse(message_id, name, entry)


def _malformed(args: Map) -> Iterator[tuple[str, str, str]]:
    for entry in entries(flag(args, LABELS)):
        if not re.fullmatch(_PATTERNS["flagLabel"], entry):
            yield "flagLabel", LABELS, entry
    seen = set()
    for entry in entries(flag(args, TAINTS)):
        if not re.fullmatch(_PATTERNS["flagTaint"], entry):
            yield "flagTaint", TAINTS, entry
        elif _identity(entry) in seen:
            yield "repeatedTaint", TAINTS, _identity(entry)
        seen.add(_identity(entry))


def _identity(taint: str) -> str:
    return re.sub("=.*:", ":", taint)


def all_taints(inputs: Map) -> str:
    """The kubelet takes taints from one flag alone, so it needs ours too. Where both have one, the flag wins."""
    given = flag(given_args(inputs), TAINTS)
    taken = set(map(_identity, entries(given)))
    ours = [taint for taint in inputs.get("nodeTaints", ()) if f"{taint['key']}:{taint['effect']}" not in taken]
    return ",".join(filter(None, [joined_taints(ours), given]))


def kubelet_args(inputs: Map) -> dict[str, str]:
    """The kubelet's flags for these bootstrap inputs. Labels given as a flag come last, and so win."""
    args = dict(given_args(inputs))
    args[LABELS] = ",".join(filter(None, [joined_labels(inputs["nodeLabels"]), args.get(LABELS)]))
    underscored = TAINTS.replace("-", "_")
    if "nodeTaints" in inputs and (TAINTS in args or underscored in args):
        args.pop(underscored, None)
        args[TAINTS] = all_taints(inputs)
    return args
