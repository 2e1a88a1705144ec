"""A file's tree, as the service reads it, under the file's own keys."""

import gzip
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np

from ._columns import Array, objects
from ._errors import Error, Reading
from ._keys import ADDED_ROOT, INTEGERS, Key, Keys, Names
from ._nodes import blocked_ids
from ._servers import Call, Refusal, Servers
from ._shape import Shape
from ._tree import Tree
from ._weights import Unit
from .v1 import treegame_pb2 as pb

OPTIONS = pb.ParseOptions.DESCRIPTOR.fields_by_name
# Protobuf's limit, less room for the options.
MAX_FILE_BYTES = 2**31 - 2**16
LIMITS = {"ANSWER_TOO_LARGE", "MESSAGE_TOO_LARGE", "TOO_MANY_NODES", "EXCEEDS_MEMORY_BUDGET"}
# A file's tree is valid, so only a move can be at fault, as in "node 3 is blocked".
MENTION = r"(?<=node )-?\d+"


def read_file(
    servers: Servers, path: Path, blocked: Iterable[Key] | None, options: dict[str, Any]
) -> tuple[Tree, list[str]]:
    """Returns the notes too."""
    request = pb.ParseTreeRequest(options=_options(options), data=_content(path))
    parsed = Call(servers, "ParseTree", request.SerializeToString()).result()
    if isinstance(parsed, Refusal):
        raise _explained(parsed, path, is_local=servers.local is not None)

    tree = Tree.__new__(Tree)
    tree._keys, tree._names = _keys_and_names(parsed)
    if blocked is not None:
        parsed.tree.blocked.extend(blocked_ids(Shape(tree._keys, np.arange(0)), blocked))
    tree._content = pb.OpenRequest(tree=parsed.tree).SerializeToString()
    tree._unit, tree._summary = Unit(parsed.weight_decimals, Decimal), parsed.summary
    tree.options = _keywords(parsed.options)
    return tree, [f"{path}: {note}" for note in parsed.notes]


def _content(path: Path) -> bytes:
    if path.stat().st_size <= MAX_FILE_BYTES:
        content = path.read_bytes()
        if path.suffix.lower() == ".gz":
            content = _inflated(content, path)
        if len(content) <= MAX_FILE_BYTES:
            return content
    fault = "no request holds 2 GiB: load the two columns of links, and pass them as Tree(a, b)"
    raise Error("MESSAGE_TOO_LARGE", f"{path}: {fault}")


def _inflated(content: bytes, path: Path) -> bytes:
    try:
        return gzip.decompress(content)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Error("UNREADABLE_TREE", f"{path}: this is no whole gzip file: {error}") from None


def _options(given: dict[str, Any]) -> pb.ParseOptions:
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if name not in OPTIONS:
            raise TypeError(f"read() has no option {name!r}: it has blocked, {', '.join(OPTIONS)}")
        if value is None or name == "tree_number":
            fields[name] = value
        elif name in ("header", "rolled_up"):
            fields[name] = {"yes": True, "no": False}.get(value, value)
        elif isinstance(value, list | tuple):
            fields[name] = ",".join(map(str, value))
        else:
            fields[name] = str(value)
    return pb.ParseOptions(**fields)


def _keywords(options: pb.ParseOptions) -> dict[str, Any]:
    return {field.name: value for field, value in options.ListFields()}


def _explained(refusal: Refusal, path: Path, is_local: bool) -> Error:
    error = refusal.error
    if not refusal.is_from_server:
        return error
    message = f"{path}: {refusal.details}"
    if error.reason in LIMITS and is_local:
        message += "; Client.local() takes the server's flags as arguments"
    elif error.reason in LIMITS:
        message += "; Client.local() reads larger files, into a Tree that any client can ask about"
    readings = [Reading(_keywords(it.options), it.summary) for it in refusal.readings]
    for options, summary in readings:
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        message += f"\n  read(path, {keywords}): {summary}"
    return Error(error.reason, message, error.field, readings=readings)


def _keys_and_names(parsed: pb.ParseTreeResponse) -> tuple[Keys, Keys | None]:
    """Keys are as the command line prints them: a name for people, else a label, else an id."""
    if not parsed.labels and not parsed.names:
        return INTEGERS, None
    nodes = parsed.tree.nodes
    is_whole = len(parsed.labels) == len(nodes)
    ids = np.sort(np.fromiter(parsed.labels if is_whole else (it.id for it in nodes), np.int64))
    keys = ids.tolist()
    if parsed.labels:
        keys = _told_apart(_by_id(parsed.labels, ids), keys, "@{}".format)
    names = _by_id(parsed.names, ids) if parsed.names else None
    if names:
        keys = _told_apart(names, keys, lambda key: key)
    if parsed.labels and parsed.HasField("added_root") and ADDED_ROOT not in keys:
        keys[ids.searchsorted(parsed.added_root)] = ADDED_ROOT
    return Names(objects(keys), ids, MENTION), Names(objects(names), ids) if names else None


def _by_id(words: Mapping[int, str], ids: Array) -> list[str | None]:
    return list(map(words.get, ids.tolist()))


def _told_apart(words: list[Any], keys: list[Key], wordless: Callable[[Key], Key]) -> list[Key]:
    """Each word, with the node's key after it if several nodes go by that word."""
    if all(words) and len(set(words)) == len(words):
        return words
    called = [word or wordless(key) for word, key in zip(words, keys, strict=True)]
    counts = Counter(called)
    return [
        f"{word}@{key}" if word and counts[word] > 1 else call
        for word, key, call in zip(words, keys, called, strict=True)
    ]
