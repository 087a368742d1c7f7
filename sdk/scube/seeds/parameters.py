"""The parameters that a stylizer declares, and the check of a seed against them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scube.errors import InputError, unknown_name
from scube.interfaces import HasParameters
from scube.plugins.capabilities import offers
from scube.seeds.seed import Seed


@dataclass(frozen=True)
class Parameter:
    """`Parameter(4, low=0, high=30)` is a number; one with no range is a file, text or any value.

    A default that is a tuple, such as an RGB colour, asks for that many numbers.
    """

    default: Any = None
    low: float | None = None
    high: float | None = None

    def fault(self, value: Any) -> str | None:
        """What `value` should have been, if it won't do."""
        if self.low is None and self.high is None:
            is_nan = isinstance(value, float) and not math.isfinite(value)
            return "a finite number" if is_nan else None
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        shape, given = np.shape(self.default), np.array(value, object)
        if given.shape == shape and all(
            isinstance(each, int | float | np.number)
            and math.isfinite(each)
            and low <= each <= high
            for each in given.flat
        ):
            return None
        return f"{f'{shape[0]} numbers' if shape else 'a number'} from {low:g} to {high:g}"


def completed(seed: Seed, stylizer: object) -> Seed:
    """The seed with the stylizer's defaults filled in. A parameter that won't do is an error."""
    declared = declared_parameters(stylizer)
    if declared is None:
        return seed
    for name in sorted(seed.parameters.keys() - declared.keys()):
        raise InputError(f"seed {seed.name!r}: {unknown_name('parameter', name, declared)}")
    defaults = {name: each.default for name, each in declared.items() if each.default is not None}
    values = {**defaults, **seed.parameters}
    for name, parameter in declared.items():
        if expected := parameter.fault(values.get(name)):
            raise InputError(
                f"seed {seed.name!r}: {name} must be {expected}, not {values.get(name)!r}"
            )
    return seed if len(values) == len(seed.parameters) else replace(seed, parameters=values)


def declared_parameters(stylizer: object) -> Mapping[str, Parameter] | None:
    """The word has other uses, as on every PyTorch module."""
    declared = stylizer.parameters if offers(stylizer, HasParameters) else None
    if isinstance(declared, Mapping) and declared:
        return declared if all(isinstance(each, Parameter) for each in declared.values()) else None
    return None
