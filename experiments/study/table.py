"""What the tables of a study file share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

Name = Annotated[str, Field(min_length=1, max_length=200)]


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class UnknownKey(ValueError):
    def __init__(self, key: str, valid: Iterable[str]) -> None:
        nearest = get_close_matches(key.lower(), valid, n=1, cutoff=0)[0]
        super().__init__(f"unknown key {key!r}; the nearest valid one is {nearest!r}")
        self.key = key


class TomlTable(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise UnknownKey(key, cls.model_fields)
        return table
