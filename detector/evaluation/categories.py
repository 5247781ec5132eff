"""Which of a file's classes are people."""

from collections.abc import Mapping

from ...scenes.errors import InputError

_PEOPLE = ("person", "pedestrian", "people", "human", "persons", "pedestrians")


def people_class(names: Mapping[int, str], asked: str | None, source: object) -> int:
    """The class that `asked` names or numbers; by default the one named as people, or the only one."""
    by_name = {name.strip().casefold(): number for number, name in names.items()}
    if asked is None:
        matches = [by_name[name] for name in _PEOPLE if name in by_name] or [*names] * (len(names) == 1)
    elif asked.casefold() in by_name:
        matches = [by_name[asked.casefold()]]
    else:
        matches = [number for number in names if str(number) == asked]
    if not matches:
        known = ", ".join(name or str(number) for number, name in list(names.items())[:12])
        raise InputError(f"{source}: has no class {asked or 'person'} (found: {known}); give --category")
    return matches[0]
