"""Stream addresses, and keeping their passwords out of sight."""

import os
import re
from urllib.parse import quote, unquote

from ..errors import InputError

PASSWORD_VARIABLE = "PASSERBY_PASSWORD"
PLACEHOLDER = "{password}"
SCHEMES = ("rtsp", "rtsps", "http", "https")

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://|(?:rtsp|http)s?:/", re.I)  # a Path keeps only one slash
# Up to the last @, because people type passwords that hold @, / and # without escaping them.
_LOGIN = re.compile(r"(?P<scheme>[^/]*/++)(?P<user>[^:/]*)(?::(?P<password>.*))?@(?P<rest>[^@]*)", re.S)
_PORT = re.compile(r"[0-9]+/")
_SECRET_FIELD = re.compile(
    r"((?:pass(?:word|wd|phrase)?|pwd?|pas|token|secret|key|auth|sig(?:nature)?)=|[?&]p=)[^&;]*", re.I
)


def is_address(source: object) -> bool:
    """Whether a source is written as an address rather than as a path."""
    return isinstance(source, str) and _ADDRESS.match(source) is not None


def redact(address: str) -> str:
    """An address that is safe to show and to store. It still works, with the password in the environment."""
    if login := _LOGIN.fullmatch(address):
        # The @ may instead come after a port, as in `host:80/video?password=a@b`.
        if _PORT.match(password := login["password"] or "") or _SECRET_FIELD.search(password):
            return f"{login['scheme']}{login['user']}/..."
        address = f"{login['scheme']}{login['user']}@{login['rest']}"
    return _SECRET_FIELD.sub(lambda field: field[1] + PLACEHOLDER, address)


def with_password(address: str, variable: str | None = None) -> str:
    """The address to connect to. A `{password}`, or a user without one, takes it from the environment."""
    shown = redact(address)
    scheme, _, rest = address.partition("://")
    if scheme.lower() not in SCHEMES or not rest.rpartition("@")[2] or re.search(r"[\x00-\x1f]", address):
        raise InputError(f"{shown!r}: is not an address of the form rtsp://HOST/PATH or http://HOST/PATH")
    address = f"{scheme.lower()}://{rest}"
    login = _LOGIN.fullmatch(address)
    if login and login["password"] is None:
        address = f"{login['scheme']}{login['user']}:{PLACEHOLDER}@{login['rest']}"
    elif login and login["password"] != PLACEHOLDER and not _PORT.match(login["password"]):
        password = quote(unquote(login["password"]), safe="")
        address = f"{login['scheme']}{login['user']}:{password}@{login['rest']}"
    if PLACEHOLDER not in address:
        return address
    variable = variable or PASSWORD_VARIABLE
    if variable not in os.environ:
        raise InputError(f"{shown}: needs a password; put it in the environment variable {variable}")
    return address.replace(PLACEHOLDER, quote(os.environ[variable], safe=""))
