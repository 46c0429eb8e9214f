"""Replaces the API keys in a file with secret markers, before anything else reads it."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

from builder.dify.importing.expressions import REFERENCE, NameAllocator, word_of
from builder.resources.redaction import SHORTEST
from contract.connections import HttpConnection
from contract.key_detection import MARK, SCHEME, SECRET_NAME, STAND_IN, keys_in, looks_like_key
from contract.shape import Json, JsonObject, digest

NOT_SETTINGS = ("id", "source", "target", "sourceHandle", "parentId", "icon", "paramSchemas", "schemas", "dependencies")
MOST_KEYS_IN_A_TEXT = 200


@dataclass(frozen=True)
class Credential:
    name: str
    """The name of the connection if there is one, or else of the secret."""
    value: str
    connection: HttpConnection | None = None

    def __repr__(self) -> str:
        return f"Credential({self.name})"


def pairs_in(lines: str) -> list[tuple[str, str]]:
    """Splits headers or parameters, which Dify writes as one `name:value` on each line."""
    split = (line.partition(":") for line in lines.splitlines())
    return [(name.strip(), value.strip()) for name, _, value in split if name.strip()]


class Credentials:
    """Collects a file's keys. Their names never depend on their values, so reopening the file gives the same names."""

    def __init__(self, document: JsonObject) -> None:
        app = document.get("app")
        self._file = digest(app.get("name") if isinstance(app, dict) else None)[:6]
        self._words = NameAllocator()
        self._values: dict[str, str] = {}  # by name; empty where the file leaves the key blank
        self._names: dict[str, str] = {}
        self._connections: dict[tuple[str, str], Credential] = {}
        marked = self._marked(document, "")
        self.document = self._everywhere(marked) if self._names else marked

    def connect(self, host: str, connection: HttpConnection, secret: str) -> str:
        key = (digest(connection.model_dump()), secret)
        name = f"{word_of(host).replace('_', '-') or 'service'}-{digest(key)[:6]}"
        return self._connections.setdefault(key, Credential(name, self._values.get(secret, ""), connection)).name

    def found(self, workflow: str) -> list[Credential]:
        """Returns the connections, and the secrets that no connection covers or that the workflow still mentions."""
        connected = {secret for _, secret in self._connections} - set(MARK.findall(workflow))
        secrets = [Credential(name, value) for name, value in self._values.items() if name not in connected]
        return [*self._connections.values(), *secrets]

    def _mark(self, value: str, label: str) -> str:
        value = "" if STAND_IN.search(value) else value.strip()
        name = self._names.get(value) or f"{self._words.new(word_of(label), 'key')}-{self._file}"
        self._values[name] = value
        if value:
            self._names[value] = name
        return f"[secret {name}]"

    def _whole(self, value: str, label: str) -> str:
        """Marks a setting that is entirely a key, apart from a scheme such as Bearer."""
        if REFERENCE.search(value) or MARK.search(value):
            return self._text(value, label)
        scheme = SCHEME.match(value)
        return (scheme[0] if scheme else "") + self._mark(value[scheme.end() if scheme else 0 :], label)

    def _marked(self, value: Json, label: str) -> Json:
        if isinstance(value, str):
            return self._text(value, label)
        if isinstance(value, list):
            return [self._marked(item, label) for item in value]
        if not isinstance(value, dict):
            return value
        changed = dict(self._known_places(value))
        return {
            key: changed[key] if key in changed else item if key in NOT_SETTINGS else self._marked(item, key)
            for key, item in value.items()
        }

    def _known_places(self, settings: JsonObject) -> Iterator[tuple[str, Json]]:
        match settings:
            case {"value_type": "secret", "name": name}:
                yield "value", self._mark(str(settings.get("value") or ""), str(name))
            case {"value_type": "string", "name": str(name), "value": str(text)} | {
                "key": str(name),
                "value": str(text),
            }:
                if text and name != "key" and SECRET_NAME.fullmatch(name) and len(text) >= SHORTEST:
                    yield "value", self._whole(text, name)
            case {"variable": str(name), "default": str(text)} if name != "key" and SECRET_NAME.fullmatch(name):
                if len(text) >= SHORTEST:
                    yield "default", self._whole(text, name)
            case {"type": "api-key", "config": dict(config)}:
                key = str(config.get("api_key") or "")
                if config.get("type") == "basic" and ":" in key and not REFERENCE.search(key):
                    key = b64encode(key.encode()).decode()
                yield "config", {**config, "api_key": self._whole(key, "api_key")}
            case {"type": "http-request"}:
                for field in ("headers", "params"):
                    if isinstance(lines := settings.get(field), str):
                        yield field, "\n".join(f"{name}:{self._named(name, text)}" for name, text in pairs_in(lines))
        for name, item in settings.items():
            if name != "key" and SECRET_NAME.fullmatch(name):
                match item:
                    case str(text) if len(text) >= SHORTEST:
                        yield name, self._whole(text, name)
                    case {"value": str(text)} if len(text) >= SHORTEST and isinstance(item, dict):
                        yield name, {**item, "value": self._whole(text, name)}

    def _named(self, name: str, text: str) -> str:
        """Marks a header or parameter by its name. One called just `key` counts as a secret only if it is long."""
        is_vague = name.lower() in ("key", "appid") and len(text) < 2 * SHORTEST
        return (
            self._whole(text, name) if text and SECRET_NAME.fullmatch(name) and not is_vague else self._text(text, name)
        )

    def _text(self, text: str, label: str) -> str:
        if len(text) < SHORTEST:
            return text
        for key in keys_in(text)[:MOST_KEYS_IN_A_TEXT]:
            if key in text:
                text = text.replace(key, self._mark(key, f"key in {label}"))
        return text

    def _everywhere(self, value: Json) -> Json:
        """Marks every other occurrence of the keys that were found."""
        if isinstance(value, list):
            return list(map(self._everywhere, value))
        if isinstance(value, dict):
            return {key: item if key in NOT_SETTINGS else self._everywhere(item) for key, item in value.items()}
        for key, name in self._names.items():
            if isinstance(value, str) and looks_like_key(key):
                value = value.replace(key, f"[secret {name}]")
        return value
