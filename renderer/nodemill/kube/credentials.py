"""How a kubeconfig's user logs in."""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from nodemill.common.trees import Map
from nodemill.kube.kubeconfig import Context, file_or_data
from nodemill.kube.oidc import id_token
from nodemill.kube.plugins import plugin_for


class Credentials(NamedTuple):
    authorization: str = ""
    certificate: bytes = b""  # and its key, in PEM


class Login:
    def __init__(self, context: Context) -> None:
        self._context, user = context, context.user
        self._token: str = user.get("token", "")
        if certificate := file_or_data(context, user, "client-certificate"):
            certificate += b"\n" + file_or_data(context, user, "client-key")
        basic = b64encode(f"{user.get('username')}:{user.get('password', '')}".encode()).decode()
        self._fixed = Credentials(f"Basic {basic}" if "username" in user else "", certificate)
        self._plugin = None
        if "exec" in user and not certificate and not user.keys() & {"token", "tokenFile", "username"}:
            self._plugin = plugin_for(context, file_or_data(context, context.cluster, "certificate-authority"))

    def credentials(self) -> Credentials:
        if self._plugin:
            token, certificate = self._plugin.answer()
            return Credentials(token and f"Bearer {token}", certificate)
        if token := self._current_token():
            return self._fixed._replace(authorization=f"Bearer {token}")
        return self._fixed

    def was_refused(self, credentials: Credentials) -> None:
        if self._plugin:
            self._plugin.forget((credentials.authorization.removeprefix("Bearer "), credentials.certificate))

    def _current_token(self) -> str:
        """The kubelet swaps a Pod's file while we run. If it is gone for a moment, the last token still holds."""
        if path := self._context.user.get("tokenFile"):
            try:
                self._token = Path(path).read_text().strip() or self._token
            except OSError as error:
                if not self._token:
                    self._context.refuse(f"its tokenFile {path} cannot be read: {error.strerror}")
            if not self._token:
                self._context.refuse(f"its tokenFile {path} is empty")
        return self._token or (id_token(self._context) if "auth-provider" in self._context.user else "")


def impersonation_headers(user: Map) -> Iterator[tuple[str, str]]:
    for field, header in (("as", "User"), ("as-uid", "Uid")):
        if field in user:
            yield f"Impersonate-{header}", user[field]
    for group in user.get("as-groups", ()):
        yield "Impersonate-Group", group
    for name, values in user.get("as-user-extra", {}).items():
        for value in values:
            yield f"Impersonate-Extra-{quote(name, safe='')}", value
