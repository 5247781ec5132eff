"""Settings that users type: unknown keys are errors, and letter case does not matter."""

import difflib
from collections.abc import Iterable
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from .errors import InputError
from .tables import column_name, parse_number


def _decimal(value: Any) -> Any:
    number = parse_number(value) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, int | float | np.number) or not abs(number) < 1e9:
        raise ValueError("must be a number of ordinary size")
    return number


def as_list(value: Any) -> Any:
    """Let one name stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


Number = Annotated[float, BeforeValidator(_decimal)]
Side = Annotated[int, Field(gt=0, lt=1_000_000)]


def unknown_key(key: str, known: Iterable[str]) -> str:
    """The complaint about a mistyped key."""
    nearest = difflib.get_close_matches(key[:100], list(known), n=1, cutoff=0)
    return f"unknown key {key[:60]!r}; did you mean {nearest[0]!r}?"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        named = {}
        for key, value in values.items():
            if (name := column_name(str(key))) not in cls.model_fields:
                raise ValueError(cls._complaint(name))
            if name in named:
                raise ValueError(f"{name} is given twice")
            named[name] = value
        return named

    @classmethod
    def _complaint(cls, key: str) -> str:
        return unknown_key(key, cls.model_fields)

    @classmethod
    def checked(cls, values: dict[str, Any]) -> Self:
        """Validate, and raise the first fault as an `InputError`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
            message = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"{place}: {message}" if place else message) from None
