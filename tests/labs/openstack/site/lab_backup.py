"""Cinder's own backup service, with an empty file in place of each volume's device."""

import tempfile

from cinder.backup import manager
from cinder.volume import volume_utils

volume_utils.brick_get_connector_properties = lambda *_, **__: {}  # it would probe this machine's adapters as root


class Manager(manager.BackupManager):
    def _attach_device(self, *arguments, **options):
        return {"device": {"path": tempfile.TemporaryFile()}}

    def _detach_device(self, context, attach_info, *arguments, **options):
        attach_info["device"]["path"].close()
