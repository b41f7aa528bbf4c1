"""The classes of a study, from the names that its sources use."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from labelgauge.errors import InputError, listed
from labelgauge.formats.context import Context
from labelgauge.formats.contract import BACKGROUND_NAME, FOREGROUND_NAME, VOID_NAME
from labelgauge.formats.names import class_key, commonest
from labelgauge.study import BACKGROUND, VOID

_SPECIAL = {BACKGROUND_NAME: BACKGROUND, "__background__": BACKGROUND, VOID_NAME: VOID, "_ignore_": VOID}


def renamed(name: str, renames: Mapping[str, str]) -> str:
    """A name after --classes, whose keys have been through `class_key`."""
    key = class_key(name)
    return renames.get(key, name if key in _SPECIAL else renames.get("*", name))


def renames_of(context: Context) -> dict[str, str]:
    given = context.options.classes or {}
    return {class_key(new): new for new in given.values()} | {
        class_key(old): new for old, new in given.items()
    }


def settle_classes(
    drawn: Counter[str], painted: Counter[str], class_ids: Mapping[str, str], context: Context
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes in order, and the index of every name that shapes (`drawn`) and masks (`painted`) use."""
    renames = renames_of(context)
    final = {name: " ".join(renamed(name, renames).split()) or FOREGROUND_NAME for name in drawn + painted}
    known = {class_key(name) for name in (*final, *class_ids, *class_ids.values())}
    if unused := [old for old in context.options.classes or () if class_key(old) not in {*known, "*"}]:
        context.warn("--classes renames what no label uses", *unused)
    _name_values(
        final, drawn, painted, {id: renamed(name, renames) for id, name in class_ids.items()}, context
    )
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, count in (drawn + painted).items():
        spellings[class_key(final[name])][final[name]] += count
    shown = {key: commonest(counts) for key, counts in spellings.items() if key not in _SPECIAL}
    if joined := sorted(shown[key] for key in shown if len(spellings[key]) > 1):
        context.notes.append(f"Spellings that differ in case or spaces are one class: {listed(joined)}.")
    classes = tuple(sorted(shown.values()))
    index = {class_key(name): n for n, name in enumerate(classes)} | _SPECIAL
    return classes, {name: index[class_key(new)] for name, new in final.items()}


def _name_values(
    final: dict[str, str],
    drawn: Counter[str],
    painted: Counter[str],
    class_ids: Mapping[str, str],
    context: Context,
) -> None:
    """Pair masks' values, and shapes without a class, with the classes that others name."""
    real = {name: new for name, new in final.items() if class_key(new) not in _SPECIAL}
    bare = {name for name, new in real.items() if name in painted and name == new and _is_value(name)}
    bare -= set(drawn)
    named = {class_key(new): new for name, new in real.items() if name not in bare and new != FOREGROUND_NAME}
    if bare and any(
        name in drawn for name, new in real.items() if not _is_value(new) and new != FOREGROUND_NAME
    ):
        if len(bare) == len(named) == 1:
            final.update(dict.fromkeys(bare, *named.values()))
        elif len(bare) > 1 and bare <= set(class_ids):
            final.update({name: class_ids[name] for name in bare})
            context.notes.append("Mask values were taken as the class ids of the other files.")
        elif not context.options.classes:
            raise InputError(
                f"The masks have the values {listed(sorted(bare))}, but other labels have the classes "
                f"{listed(sorted(named.values()))}. Say which is which, as in --classes "
                f"'{min(bare)}={min(named.values())}', or put a class_names.txt beside the masks."
            )
    _name_foreground(final, [name for name in real if final[name] != FOREGROUND_NAME], painted, context)


def _name_foreground(
    final: dict[str, str], others: list[str], painted: Counter[str], context: Context
) -> None:
    if final.get(FOREGROUND_NAME) != FOREGROUND_NAME or not others:
        return
    names = sorted({final[name] for name in others})
    if len(set(map(class_key, names))) == 1:
        final[FOREGROUND_NAME] = names[0]
        context.notes.append(f"Labels without a class were taken as {names[0]!r}.")
    elif FOREGROUND_NAME in painted and not context.options.classes:
        raise InputError(
            "Some masks have only foreground and background, but other labels have "
            f"the classes {listed(names)}. "
            f"Say which class they show, as in --classes 'foreground={names[0]}', or compare all classes as "
            "one with --classes '*=foreground'."
        )


def _is_value(name: str) -> bool:
    return name.lstrip("-").isdigit() or name.startswith("#")


def agreed_ids(tables: Iterable[Mapping[str, str]]) -> dict[str, str]:
    """The name of each id that all files which have it agree on."""
    names: defaultdict[str, dict[str, str]] = defaultdict(dict)
    previous: Mapping[str, str] = {}
    for table in tables:
        if table and table != previous:
            previous = table
            for id, name in table.items():
                names[id][class_key(name)] = name
    return {id: min(each.values()) for id, each in names.items() if len(each) == 1}
