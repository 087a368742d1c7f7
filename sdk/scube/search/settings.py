"""What a user can ask of one search."""

from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from scube.edit import Edit, check_number
from scube.errors import InputError, unknown_name
from scube.search.trials import DEFAULT_MIN_FIDELITY, DEFAULT_TOP


@dataclass(frozen=True)
class Settings:
    """Those of `Pipeline.enhance`, checked before any work starts."""

    top: int = DEFAULT_TOP
    min_fidelity: float = DEFAULT_MIN_FIDELITY
    min_gain: float | None = None
    keep_colours: bool = False
    protect: Any = None
    taste: bool | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.top, Integral) or self.top < 1:
            raise InputError(f"top must be a whole number from 1 up, not {self.top!r}")
        check_number("min_fidelity", self.min_fidelity)
        if self.min_gain is not None:
            check_number("min_gain", self.min_gain, -1)
        if self.taste not in (None, True, False):
            raise InputError(f"taste must be True, False or None, not {self.taste!r}")
        vars(self)["protect"] = self.edit.protect

    @classmethod
    def of(cls, **settings: Any) -> Settings:
        known = [each.name for each in fields(cls)]
        for name in settings.keys() - known:
            raise unknown_name("setting", name, known)
        return cls(**settings)

    @property
    def edit(self) -> Edit:
        """What every edit that the search tries has in common."""
        return Edit(keep_colours=self.keep_colours, protect=self.protect)

    @property
    def are_usual(self) -> bool:
        """Whether seeds behave as they did when a Selector learned their gains and strengths."""
        changes_pictures = self.keep_colours or self.protect
        return not changes_pictures and self.min_fidelity == DEFAULT_MIN_FIDELITY
