"""The URLs for `notify`. They hold secrets, so a run stores only a name for each, and the URL stays with the user."""

import hashlib
import os
import re
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb._util.errors import InputError

_NAME = re.compile(r"\w+-[0-9a-f]{16}")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_EXAMPLE = "Give an apprise URL such as ntfy://my-topic, or $NAME for a variable that holds one."


def _folder() -> Path:
    return cache_folder() / "notify"


def _split(given: Any) -> list[str]:
    """A URL may have commas of its own."""
    texts = map(str, given if isinstance(given, list | tuple) else [given])
    parts = (part for text in texts for part in re.split(r"[\s,]+(?=\w+://|\$|\w+-[0-9a-f]{16}\b)", text.strip()))
    return [part for part in parts if part and part.lower() != "none"]


def put_away(given: Any) -> list[str]:
    """The names to store. No message repeats what was given."""
    names = []
    for text in _split(given):
        if _NAME.fullmatch(text) or _VARIABLE.fullmatch(text):
            names.append(text)
        elif scheme := re.match(r"(\w+)://", text):
            try:
                names.append(_keep(scheme[1], text))
            except OSError as error:
                raise InputError(f"notify: cannot write to {_folder()}: {error.strerror}. Use a $VARIABLE.") from None
        else:
            raise InputError(f"notify: that is no URL. {_EXAMPLE}")
    return names


def _keep(scheme: str, url: str) -> str:
    """The same URL gets the same name, from which it cannot be guessed."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (salt := _folder() / ".salt").exists():
        salt.write_text(secrets.token_hex())
    name = f"{scheme}-{hashlib.sha256(salt.read_bytes() + url.encode(errors='replace')).hexdigest()[:16]}"
    (_folder() / name).touch(mode=0o600)
    (_folder() / name).write_text(url, errors="replace")
    return name


def urls_of(name: str) -> list[str]:
    if variable := _VARIABLE.fullmatch(name):
        urls, problem = _split(os.environ.get(variable[1], "")), f"the variable {variable[1]} is not set. Set it."
    else:
        urls = _split(text_of(_folder() / name)) if _NAME.fullmatch(name) else []
        problem = f"{name} stands for a URL that this machine does not have. Give the URL again."
    if not urls:
        raise InputError(f"notify: {problem}")
    return urls


def check(names: Sequence[str]) -> None:
    """Sends nothing."""
    if not names:
        return
    try:
        import apprise
    except ImportError:
        raise InputError("notify: apprise is not installed. Run `pip install 'autoresearch-nb[notify]'`.") from None
    for name in names:
        if not all(apprise.Apprise().add(url) for url in urls_of(name)):
            which = f"the URL in {name}" if name.startswith("$") else f"that {name.partition('-')[0]}:// URL"
            raise InputError(f"notify: apprise cannot use {which}. {_EXAMPLE}")
