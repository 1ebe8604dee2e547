"""The `oidc` auth provider. An issuer may accept a refresh token only once, so the new one is saved as kubectl does."""

import fcntl
import json
import ssl
import time
from base64 import urlsafe_b64decode
from http import HTTPStatus
from typing import Any
from urllib.parse import quote_plus, urlsplit

import urllib3
import yaml

from nodemill.common.errors import BackendError
from nodemill.common.trees import Map
from nodemill.kube.kubeconfig import Context, parse
from nodemill.kube.proxies import proxy_for
from nodemill.kube.tls import pool_manager, trusting

_MARGIN_SECONDS = 10
_TIMEOUT_SECONDS = 30


def id_token(context: Context) -> str:
    provider = context.user["auth-provider"]
    config = provider.get("config") or {}
    if provider.get("name") != "oidc" or not (config.get("idp-issuer-url") and config.get("client-id")):
        context.refuse("its auth-provider has to be oidc, with idp-issuer-url and client-id; or use an exec plugin")
    if not _is_valid(config.get("id-token")):
        provider["config"] = config = _renewed(context, *provider["origin"])
    return str(config["id-token"])


def _is_valid(token: str | None) -> bool:
    claims = json.loads(urlsafe_b64decode(token.split(".")[1] + "==")) if token else {}
    return bool(claims.get("exp", 0) > time.time() + _MARGIN_SECONDS)


def _renewed(context: Context, path: str, user: str) -> Map:
    """The file is opened first, so that no token is spent whose successor could not be saved."""
    try:
        with open(path, "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            kubeconfig = parse(file.read())
            entry = next(item["user"] for item in kubeconfig["users"] if item["name"] == user)
            config: Map = entry["auth-provider"]["config"]
            if not _is_valid(config.get("id-token")):  # or another program has been quicker
                config |= _refreshed(context, config)
                file.seek(0)
                file.write(yaml.safe_dump(kubeconfig, encoding="utf-8"))
                file.truncate()
            return config
    except OSError as error:
        context.refuse(f"its id-token has expired, and a new one cannot be saved: {error.strerror}")


def _refreshed(context: Context, config: Map) -> Map:
    if not config.get("refresh-token"):
        context.refuse("its id-token has expired, and it has no refresh-token; log in again")
    tls = trusting(context, config, "idp-certificate-authority")
    issuer = _ask(context, tls, "GET", f"{config['idp-issuer-url'].rstrip('/')}/.well-known/openid-configuration")

    form = {"grant_type": "refresh_token", "refresh_token": config["refresh-token"], "client_id": config["client-id"]}
    login = ":".join(quote_plus(config.get(field) or "") for field in ("client-id", "client-secret"))
    headers = urllib3.make_headers(basic_auth=login) if config.get("client-secret") else {}
    answer = _ask(context, tls, "POST", issuer["token_endpoint"], fields=form, headers=headers, encode_multipart=False)
    return {"id-token": answer["id_token"], "refresh-token": answer.get("refresh_token") or config["refresh-token"]}


def _ask(context: Context, tls: ssl.SSLContext, method: str, url: str, **options: Any) -> Map:
    pool = pool_manager(context, proxy_for(urlsplit(url)), tls)
    try:
        response = pool.request(method, url, timeout=_TIMEOUT_SECONDS, retries=False, **options)
    except urllib3.exceptions.HTTPError as error:
        raise BackendError(f"cannot reach the kubeconfig's OIDC issuer: {error.__cause__ or error}") from None
    if response.status != HTTPStatus.OK:
        raise BackendError(f"the kubeconfig's OIDC issuer answered {response.status} to a refresh; log in again")
    return dict(response.json())
