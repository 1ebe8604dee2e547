"""The NoCloud disk from which cloud-init learns a machine's name, user data and network."""

import io
import json

import pycdlib

from nodemill.common.trees import Map
from nodemill.rollout.target import Desired


def seed_image(desired: Desired, network_config: Map | None) -> bytes:
    # JSON is YAML, and keeps a MAC of digits from being read as a number.
    files = {
        "meta-data": json.dumps({"instance-id": desired.name, "local-hostname": desired.name}) + "\n",
        "user-data": desired.user_data,
        **({"network-config": json.dumps(network_config) + "\n"} if network_config else {}),
    }
    image = pycdlib.PyCdlib()
    image.new(joliet=3, rock_ridge="1.09", vol_ident="cidata")
    for index, (name, text) in enumerate(files.items()):
        content = text.encode()
        image.add_fp(io.BytesIO(content), len(content), f"/FILE{index}.;1", rr_name=name, joliet_path=f"/{name}")
    output = io.BytesIO()
    image.write_fp(output)
    image.close()
    return output.getvalue()
