"""Tables whose entries each name their state, as in a dictionary or a list of equations."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.files.typed import Row
from engine.homework.blocks import PAIR, Block
from engine.homework.entries import named_actions, uses_compass
from engine.homework.headings import SWEEP_WORD
from engine.world.rules import Action

# `v(s1) =`, `(0, 1):`, `state 3:`, and a dictionary's `3:` or `((0, 1), 'up'):`.
_KEY = re.compile(
    r"(?:\b[a-zπ]{1,6}[*_π]{0,2}(?=[\[(]))?[\[(]?"
    rf"(?:{PAIR}|(?<!\.)\b(?:s_?|state |状态 ?)?(\d{{1,7}}))"
    r"""(?:, ?['"]?([^\s'",()]{1,10})['"]?(?=\)))?[\])'"]{0,2} ?[:=]""",
    re.IGNORECASE,
)
_INNER_DICTIONARY = re.compile(r"\s*+\{([^{}]*+)\}")
_WRAPPER = re.compile(r"\b(?:np\.\w+|array|tensor)(?=\()|, dtype=\w+|defaultdict\([^{}\n]{0,200}+(?=\{)")
# The working in `v(s1) = 1 / (1 - 0.9) = 10`.
_WORKING = re.compile(r"=[ \d.()γ]*+[-+*/×·^][-+*/×·^ \d.()γ]*+(?==)")
_ENTRY = re.compile(r"""['"]?([^\s'",:]++)['"]?\s*+:\s*+\(?['"]?([^\s'",()]*+)""")
_BETWEEN_FIELDS = re.compile(r"""(?:[\s:;()\[\]{}'"]|,(?!\d+\s*$))+""")


class _Entry:
    def __init__(self, key: re.Match[str], line: int, before: str) -> None:
        self.line, self.last_line, self.before = line, line, before
        self.labels = [key[3] or f"r{key[1]}c{key[2]}", *filter(None, [key[4]])]
        self.fields: list[str] = []
        self.by_name: dict[str, str] | None = None  # if it holds a dictionary


def keyed(text: str, actions: Sequence[Action]) -> Iterator[list[Block]]:
    if ":" not in text and "=" not in text:
        return
    tables: list[list[_Entry]] = []
    seen: set[tuple[str, ...]] = set()
    for entry in _entries(_WORKING.sub("", _WRAPPER.sub("", text))):
        # A table ends with its dictionary, or where a state comes again.
        if not tables or tuple(entry.labels) in seen or _divides(tables[-1][-1], entry):
            tables.append([])
            seen.clear()
        tables[-1].append(entry)
        seen.add(tuple(entry.labels))
    yield [_block(entries, actions) for entries in tables if len(entries) > 1]


def _entries(text: str) -> Iterator[_Entry]:
    line, counted, read_to = 1, 0, 0
    for key, following in pairwise([*_KEY.finditer(text), None]):
        assert key
        if key.start() < read_to or SWEEP_WORD.search(text[max(key.start() - 12, 0) : key.start()]):
            continue
        line = line + text.count("\n", counted, key.start())
        counted = key.start()
        entry = _Entry(key, line, text[read_to : key.start()] + re.split(r"[\[(\d]", key[0])[0] * ("(" in key[0]))
        if inner := _INNER_DICTIONARY.match(text, key.end()):
            entry.by_name = dict(_ENTRY.findall(inner[1]))
            read_to = inner.end()
        else:
            value = text[key.end() : following.start() if following else None]
            ends = "]" if value.lstrip(" ").startswith(("[", "([")) else "\n}"
            value = re.split(f"[{re.escape(ends)}]", value, maxsplit=1)[0]
            entry.fields = list(filter(None, _BETWEEN_FIELDS.split(value)))
            read_to = key.end() + len(value)
        entry.last_line += text.count("\n", key.start(), read_to)
        yield entry


def _divides(before: _Entry, entry: _Entry) -> bool:
    is_alike = (before.by_name is None) == (entry.by_name is None)
    return (
        "{" in entry.before or not is_alike or (not before.fields and before.line < entry.line and not before.by_name)
    )


def _block(entries: list[_Entry], actions: Sequence[Action]) -> Block:
    lead = entries[0].before.rpartition("\n")[2]
    if entries[0].by_name is not None:
        columns = _columns([name for entry in entries for name in entry.by_name or ()], actions)
        rows = [Row(e.line, [*e.labels, *((e.by_name or {}).get(name, "") for name in columns)]) for e in entries]
        return Block(rows, columns, lead, entries[-1].last_line)
    for after, entry in pairwise(reversed(entries)):
        entry.fields = entry.fields or after.fields  # v(s2) = v(s3) = 10
    rows = [Row(entry.line, entry.labels + entry.fields) for entry in entries]
    cuts = [index for index, (a, b) in enumerate(pairwise(rows), 1) if len(a.fields) != len(b.fields)]
    parts = [Block(rows[a:b], [], "" if a else lead) for a, b in pairwise([0, *cuts, len(rows)])] if cuts else []
    return Block(rows, [], lead, entries[-1].last_line, parts)


def _columns(names: list[str], actions: Sequence[Action]) -> list[str]:
    """The inner dictionaries' keys. A policy's may leave out the actions that it never takes."""
    names = list(dict.fromkeys(names))
    if all(name.isdecimal() for name in names):
        numbers = sorted(int(name[:7]) for name in names)
        is_sparse = numbers and len(numbers) < len(actions) and numbers != list(range(len(numbers)))
        return [str(number) for number in (range(len(actions)) if is_sparse else numbers)]
    meant = {index for name in names for index in named_actions(name, actions, uses_compass(names)) or ()}
    return [*names, *(action for index, action in enumerate(actions) if meant and index not in meant)][:100]
