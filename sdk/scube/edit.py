"""All that says how a photo is changed, as one value."""

import json
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from scube.errors import InputError, one_line, unknown_name
from scube.render.regions import Box, Mask, Protect, Region, Size, read_box, read_protect

EDIT_FORMAT = 1


@dataclass(frozen=True, init=False)
class Edit:
    """`Pipeline.apply` turns a photo and an Edit into a picture. Boxes are in its pixels."""

    seed: str | None
    """A seed's name, or None for no change of look."""
    strength: float
    keep_colours: bool
    protect: tuple[Region, ...]
    """Names of the Scene's maps, boxes and masks. A mask's file is read when the Edit is made."""
    crop: Box | None

    def __init__(
        self,
        seed: str | None = None,
        strength: float = 1.0,
        keep_colours: bool = False,
        protect: Protect = None,
        crop: tuple[int, int, int, int] | None = None,
    ) -> None:
        if not isinstance(seed, str | None):
            raise InputError(f"an Edit's seed is a name or None, not {seed!r}")
        if keep_colours not in (True, False, None):
            raise InputError(f"keep_colours must be true or false, not {keep_colours!r}")
        check_number("strength", strength)
        vars(self).update(
            seed=seed,
            strength=0.0 if seed is None else float(strength),
            keep_colours=bool(keep_colours),
            protect=read_protect(protect),
            crop=None if crop is None else read_box(crop),
        )

    def to_json(self) -> str:
        """Whole, masks included. docs/python.md gives the format."""
        return json.dumps({"format": EDIT_FORMAT, **vars(self)}, default=Mask.to_dict)

    @classmethod
    def from_json(cls, text: str | bytes) -> Edit:
        """It never opens a file, so the text may come from anyone."""
        try:
            fields = {**json.loads(text)}
            if (version := fields.pop("format", EDIT_FORMAT)) != EDIT_FORMAT:
                raise InputError(f"it has format {version!r}; upgrade scube")
            for name in fields.keys() - cls.__dataclass_fields__:
                raise unknown_name("key", name, cls.__dataclass_fields__)
            regions = read_protect(fields.pop("protect", None), Mask.from_dict)
            return cls(**fields, protect=regions)
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"not an Edit's JSON: {one_line(error)}") from error

    def resized(self, size: Size, new_size: Size) -> Edit:
        """The same edit for a copy of the photo at another width and height, such as a preview."""
        whole = Box(0, 0, *size)
        return replace(
            self,
            protect=tuple(
                each if isinstance(each, str) else each.within(whole, new_size)
                for each in self.protect
            ),
            crop=self.crop and self.crop.within(whole, new_size),
        )

    def check_fits(self, size: Size) -> None:
        """Refuse a mask, box or crop that was meant for another photo."""
        photo = "the photo is {}×{}".format(*size)
        for each in self.protect:
            if isinstance(each, Mask) and each.size != size:
                raise InputError(
                    "the mask is {}×{} but {}; they must match".format(*each.size, photo)
                )
            if isinstance(each, Box) and each.within(Box(0, 0, *size), size).is_empty:
                raise InputError(f"the protected box {tuple(each)} lies outside: {photo}")
        if self.crop and self.crop.within(Box(0, 0, *size), size) != self.crop:
            raise InputError(f"the crop {tuple(self.crop)} doesn't fit: {photo}")


def check_number(name: str, value: Any, lowest: float = 0) -> None:
    if not (isinstance(value, Real) and lowest <= float(value) <= 1):
        raise InputError(f"{name} must be a number from {lowest} to 1, not {value!r}")
