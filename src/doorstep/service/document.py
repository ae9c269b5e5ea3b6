"""A YAML file as plain data that remembers its lines, with `${NAME}` filled in from the environment.

Every value stays text until the config's types read it, so the password 0123 keeps its zero.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from doorstep.core.errors import describe
from doorstep.service.errors import ConfigError

MOST_BYTES = 256 * 1024
MOST_DEPTH = 12
MOST_VALUES = 20_000

Place = tuple[str | int, ...]

_VARIABLE = re.compile(r"\$(\$?)\{(\w+)\}")
_LOGIN = re.compile(r"[\w+]+://[^/]*")
_NO_BREAK_SPACE = re.compile(rb"^ *+(-|[\w ]++:)?\xc2\xa0", re.MULTILINE)
_NOTHING = ("", "~", "null", "Null", "NULL")


def fill_in(text: str, *, required: bool = True) -> str:
    """Replace each `${NAME}`. Raises `KeyError` for one that isn't set, if `required`."""

    def value(match: re.Match[str]) -> str:
        if match[1] or not (required or match[2] in os.environ):
            return f"${{{match[2]}}}"
        in_login = _LOGIN.fullmatch(text, 0, match.start()) and "@" in text[match.end() :]
        return quote(os.environ[match[2]], safe="") if in_login else os.environ[match[2]]

    return _VARIABLE.sub(value, text)


class Document:
    """Unless `secrets` is set, a variable that the environment lacks is left as it stands."""

    def __init__(self, path: Path, *, secrets: bool = True) -> None:
        self._path, self._secrets = path, secrets
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, tuple[object, int]] = {}
        self._values = 0
        self.data = self._parse(self._read())

    def error(self, place: Place, problem: str) -> ConfigError:
        return ConfigError(f"{self._path}, {self.locate(place, problem)}")

    def locate(self, place: Place, problem: str) -> str:
        """A problem, behind its line and key."""
        line = next((self._lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in self._lines), 1)
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{_shown(part)}" for part in place).lstrip(".")
        return f"line {line}: {key}: {problem}" if key else f"line {line}: {problem}"

    def _read(self) -> bytes:
        try:
            with self._path.open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        except OSError as error:
            # Any other name may be a camera's address, given by mistake, and hold its password.
            named = self._path if self._path.suffix in (".yaml", ".yml") else "the config file"
            hint = "; `doorstep init` writes one, and a camera's address starts with rtsp://"
            raise ConfigError(f"{named}: {describe(error)}{hint * isinstance(error, FileNotFoundError)}") from None
        if len(content) > MOST_BYTES:
            raise ConfigError(f"{self._path}: a config file may hold {MOST_BYTES // 1024} KB at most")
        if pasted := _NO_BREAK_SPACE.search(content):
            line = content.count(b"\n", 0, pasted.end()) + 1
            raise ConfigError(
                f"{self._path}, line {line}: holds a no-break space, as from a web page; retype its spaces"
            )
        return content

    def _parse(self, content: bytes) -> object:
        # The library's own messages quote the file, and so its passwords.
        try:
            stream = YAML(typ="base", pure=True).parse(content)
            found = [self._value(next(stream), stream, ()) for e in stream if isinstance(e, events.DocumentStartEvent)]
        except MarkedYAMLError as error:
            tab = "'\\t'" in str(error.problem)
            problem = "indent with spaces, not tabs" if tab else re.sub(r" ?(['\"]).{2,}\1", "", str(error.problem))
            line = error.problem_mark.line + 1
            hint = "" if tab else "; check the indentation, and put quotes around a value with special characters"
            raise ConfigError(f"{self._path}, line {line}: not valid YAML: {problem}{hint}") from None
        except YAMLError:
            raise ConfigError(f"{self._path}: not a text file; save it as UTF-8") from None
        documents = [each for each in found if each is not None]
        if len(documents) > 1:
            raise ConfigError(f"{self._path}: holds several documents; remove the --- between them")
        return documents[0] if documents else {}

    def _value(self, event: events.Event, stream: Iterator[events.Event], place: Place) -> object:
        self._lines.setdefault(place, event.start_mark.line + 1)
        before = self._values
        self._count(1, place)
        if len(place) > MOST_DEPTH:
            raise self.error(place[:3], f"is nested more than {MOST_DEPTH} deep")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self.error(place, "a value that starts with * needs quotes around it")
            value, size = self._anchors[event.anchor]
            self._count(size, place)
            return value
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise self.error(place, "tags aren't read: write ${NAME} for a secret, or quote a value that starts with !")
        if isinstance(event, events.ScalarEvent):
            value = self._text(event, place)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(each, stream, (*place, index)) for index, each in enumerate(_members(stream))]
        else:
            value = self._mapping(stream, place)
        if anchor := getattr(event, "anchor", None):
            self._anchors[anchor] = value, self._values - before
        return value

    def _count(self, values: int, place: Place) -> None:
        self._values += values
        if self._values > MOST_VALUES:
            raise self.error(place[:3], f"a config file may hold {MOST_VALUES:,} values at most")

    def _text(self, event: events.ScalarEvent, place: Place) -> str | None:
        if not event.style and event.value in _NOTHING:
            if event.anchor:
                raise self.error(place, "a value that starts with & needs quotes around it")
            return None
        try:
            return fill_in(event.value, required=self._secrets)
        except KeyError as error:
            raise self.error(place, f"the environment variable {error.args[0]} isn't set") from None

    def _mapping(self, stream: Iterator[events.Event], place: Place) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for event in _members(stream):
            if not isinstance(event, events.ScalarEvent):
                raise self.error(place, "holds a key that isn't text")
            self._lines[*place, event.value] = event.start_mark.line + 1
            if event.value in mapping:
                raise self.error((*place, event.value), "is given twice")
            mapping[event.value] = self._value(next(stream), stream, (*place, event.value))
        if isinstance(merged := mapping.get("<<"), dict):
            del mapping["<<"]
            return merged | mapping
        return mapping


def _members(stream: Iterator[events.Event]) -> Iterator[events.Event]:
    while not isinstance(event := next(stream), events.CollectionEndEvent):
        yield event


def _shown(key: str) -> str:
    """A missing space after a colon makes a URL or a password part of the key."""
    return re.sub(r"[:@=].*", "…", key, flags=re.DOTALL)[:64]
