"""Who may call: TLS, tokens, and the rule that keeps an open service on loopback."""

import hashlib
import tomllib
from pathlib import Path
from typing import Any

import grpc
from pydantic import Field, PositiveInt, SecretStr

from lacis.addresses import is_loopback
from lacis.errors import InputError, UnauthenticatedError
from lacis.records import Record
from lacis_api.settings import ApiSettings


class User(Record):
    name: str = Field(pattern=r"^[\w.@-]+$")
    token: SecretStr = Field(min_length=16)
    max_jobs: PositiveInt | None = None


class Access:
    """Without tokens, all callers are one owner, whose name is empty."""

    def __init__(self, settings: ApiSettings) -> None:
        if bool(settings.tls_cert) != bool(settings.tls_key):
            raise InputError("tls_cert", "a certificate and its key must be given together")
        if not (is_loopback(settings.listen) or (settings.tls_cert and settings.tokens) or settings.allow_insecure):
            raise InputError(
                "listen", "beyond loopback the API needs --tls-cert, --tls-key and --tokens, or else --allow-insecure"
            )
        self._users = _read_users(settings.tokens) if settings.tokens else None
        self.credentials = None
        if settings.tls_cert and settings.tls_key:
            pair = _read("tls_key", settings.tls_key), _read("tls_cert", settings.tls_cert)
            self.credentials = grpc.ssl_server_credentials([pair])

    def identify(self, metadata: dict[str, Any]) -> tuple[str, int | None]:
        """Return the caller's name and quota."""
        if self._users is None:
            return "", None
        scheme, _, token = metadata.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not (user := self._users.get(_digest(token))):
            raise UnauthenticatedError("this service needs a valid token: pass token=, or set LACIS_TOKEN")
        return user.name, user.max_jobs


def _read_users(path: Path) -> dict[bytes, User]:
    try:
        tables = tomllib.loads(_read("tokens", path).decode())
        listed = [User.checked({"name": name, **table}) for name, table in tables.items()]
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, TypeError):  # their words could quote a token
        raise InputError("tokens", f"{path} must be TOML, with a table for each user") from None
    users = {_digest(user.token.get_secret_value()): user for user in listed}
    if len(users) < len(listed):
        raise InputError("tokens", "two users have the same token")
    return users


def _digest(token: str) -> bytes:
    """Tokens are looked up by their hashes, so that the time taken tells nothing of them."""
    return hashlib.sha256(token.encode()).digest()


def _read(field: str, path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(field, f"cannot read {path}: {error.strerror}") from None
