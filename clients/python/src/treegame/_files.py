"""A file's tree, as the service reads it, under the file's own keys."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any

from ._columns import Rows
from ._errors import Error
from ._keys import ADDED_ROOT, INTEGERS, Key, Keys, Labels
from ._servers import Call, Refusal, Servers
from ._shape import Shape
from ._tree import Tree
from ._weights import Unit
from .v1 import treegame_pb2 as pb

OPTIONS = pb.ParseOptions.DESCRIPTOR.fields_by_name
# Protobuf's limit, less room for the options.
MAX_FILE_BYTES = 2**31 - 2**16
LIMITS = {"ANSWER_TOO_LARGE", "MESSAGE_TOO_LARGE", "TOO_MANY_NODES", "EXCEEDS_MEMORY_BUDGET"}


def read_file(
    servers: Servers, path: Path, blocked: Iterable[Key] | None, options: dict[str, Any]
) -> tuple[Tree, list[str]]:
    """Returns the notes too."""
    request = pb.ParseTreeRequest(options=_options(options))
    if path.stat().st_size > MAX_FILE_BYTES:
        fault = "no request holds 2 GiB: load the two columns of links, and pass them as Tree(a, b)"
        raise Error("MESSAGE_TOO_LARGE", f"{path}: {fault}")
    request.data = path.read_bytes()
    parsed = Call[pb.ParseTreeResponse](servers, "ParseTree", request).result()
    if isinstance(parsed, Refusal):
        raise _explained(parsed, path, is_local=servers.local is not None)
    shape = Shape(parsed.tree, _keys(parsed), Rows([]))
    tree = Tree._of_shape(shape, Unit(parsed.weight_decimals, Decimal), blocked)
    return tree, [f"{path}: {_with_keywords(note)}" for note in parsed.notes]


def _options(given: dict[str, Any]) -> pb.ParseOptions:
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name not in OPTIONS:
            raise TypeError(f"read() has no option {name!r}: it has blocked, {', '.join(OPTIONS)}")
        if value is None or name == "tree_number":
            fields[name] = value
        elif name == "header":
            fields[name] = {"yes": True, "no": False}.get(value, value)
        elif isinstance(value, list | tuple):
            fields[name] = ",".join(map(str, value))
        else:
            fields[name] = str(value)
    return pb.ParseOptions(**fields)


def _explained(refusal: Refusal, path: Path, is_local: bool) -> Error:
    error = refusal.error
    if not refusal.is_from_server:
        return error
    message = f"{path}: {_with_keywords(refusal.details)}"
    if error.reason in LIMITS and is_local:
        message += "; Client.local() takes the server's flags as arguments"
    elif error.reason in LIMITS:
        message += "; Client.local() reads larger files, into a Tree that any client can ask about"
    return Error(error.reason, message, error.field)


def _with_keywords(message: str) -> str:
    """The service's advice names the command line's flags."""
    flags = dict.fromkeys(re.findall(r"--([a-z-]+)", message))
    keywords = [f"{name}=" for flag in flags if (name := flag.replace("-", "_")) in OPTIONS]
    return f"{message} (in Python: {', '.join(keywords)})" if keywords else message


def _keys(parsed: pb.ParseTreeResponse) -> Keys:
    """As the command line prints them: a name for people, else a label, else an id."""
    if not parsed.labels and not parsed.names:
        return INTEGERS
    keys: dict[int, Key] = {node.id: node.id for node in parsed.tree.nodes}
    if parsed.labels:
        labels = _told_apart(dict(parsed.labels), keys)
        keys = {id: labels.get(id) or f"@{id}" for id in keys}
    if parsed.names:
        keys |= _told_apart(dict(parsed.names), keys)

    root = next(node.id for node in parsed.tree.nodes if not node.HasField("parent"))
    is_nameless = root not in parsed.labels and root not in parsed.names
    if parsed.labels and is_nameless and parsed.tree.weights.get(root) == 0:
        keys[root] = ADDED_ROOT
    return Labels(keys)


def _told_apart(words: dict[int, str], keys: dict[int, Key]) -> dict[int, Key]:
    """Each word, with the node's key after it if several nodes go by that word."""
    counts = Counter(words.values())
    counts.update(key for id, key in keys.items() if id not in words)
    return {id: word if counts[word] == 1 else f"{word}@{keys[id]}" for id, word in words.items()}
