"""What the tables of a study file share."""

from difflib import get_close_matches
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

Name = Annotated[str, Field(min_length=1, max_length=200)]


class Table(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)
    top_level_keys: ClassVar[frozenset[str]] = frozenset()

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields and key in cls.top_level_keys:
                raise ValueError(f"{key!r} belongs at the top of the file, above any [[table]]")
            if key not in cls.model_fields:
                nearest = get_close_matches(key.lower(), cls.model_fields, n=1, cutoff=0)[0]
                raise ValueError(f"unknown key {key!r}; the nearest valid one is {nearest!r}")
        return table
