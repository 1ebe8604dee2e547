"""Bootstrap tokens: one for each machine, from its creation until it has joined or gone.

No Secret is ever read, so the controller needs no right to read those of kube-system. A token's ID follows from its
machine's name, which lets any later run delete it. Only the process that made a token can renew it.
"""

import hashlib
import secrets
import string
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import NamedTuple

from nodemill.common.moments import timestamp
from nodemill.kube.client import Api
from nodemill.kube.transport import ApiError
from nodemill.objects.manifest import Manifest

SHORTEST_LIFE = timedelta(minutes=30)

_ALPHABET = string.ascii_lowercase + string.digits
_ID_LENGTH, _SECRET_LENGTH = 6, 16


class _Token(NamedTuple):
    id: str
    secret: str
    life: timedelta


class JoinTokens:
    def __init__(self, api: Api, owner: str) -> None:
        """`api` is that of kube-system's Secrets."""
        self._api, self._owner = api, owner
        self._issued: dict[str, tuple[_Token, datetime]] = {}  # by machine, with the time to renew it

    def issue(self, machine: str, boot_time: timedelta) -> str:
        """A second attempt at a machine gets the same token, as the first may have taken effect."""
        if machine in self._issued:
            self.renew(machine)
        else:
            token = _Token(self._id_of(machine), _random(_SECRET_LENGTH), max(SHORTEST_LIFE, boot_time))
            while not self._store(machine, token):
                token = token._replace(id=_random(_ID_LENGTH))
            self._issued[machine] = token, _halfway(token)
        token, _ = self._issued[machine]
        return f"{token.id}.{token.secret}"

    def is_due(self, machine: str) -> bool:
        issued = self._issued.get(machine)
        return issued is not None and issued[1] <= datetime.now(UTC)

    def renew(self, machine: str) -> None:
        if issued := self._issued.get(machine):
            self._store(machine, issued[0])
            self._issued[machine] = issued[0], _halfway(issued[0])

    def revoke(self, machine: str) -> None:
        issued = self._issued.get(machine)
        self._delete(issued[0].id if issued else self._id_of(machine))
        self._issued.pop(machine, None)

    def _id_of(self, machine: str) -> str:
        """A stored format."""
        digest = hashlib.sha256(f"{self._owner}/{machine}".encode()).digest()
        return "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in digest[:_ID_LENGTH])

    def _store(self, machine: str, token: _Token) -> bool:
        """False if the ID belongs to a token that we may not delete."""
        fields = {
            "token-id": token.id,
            "token-secret": token.secret,
            "description": f"For nodemill's machine {machine}.",
            "expiration": timestamp(token.life),
            "usage-bootstrap-authentication": "true",
            "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
        }
        secret: Manifest = {
            "metadata": {"name": _secret_name(token.id)},
            "type": "bootstrap.kubernetes.io/token",
            "stringData": fields,
        }
        self._delete(token.id)
        try:
            self._api.create(secret)
        except ApiError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        return True

    def _delete(self, token_id: str) -> None:
        try:
            self._api.delete_named(_secret_name(token_id))
        except ApiError as error:
            if error.status != HTTPStatus.FORBIDDEN:  # without the right, the token is left to expire
                raise


def _secret_name(token_id: str) -> str:
    return f"bootstrap-token-{token_id}"


def _halfway(token: _Token) -> datetime:
    return datetime.now(UTC) + token.life / 2


def _random(length: int) -> str:
    return "".join(secrets.choice(_ALPHABET) for _ in range(length))
