"""Tells which of the protocols in `scube.interfaces` an object offers."""

import inspect
from functools import cache
from typing import TypeGuard, cast, get_protocol_members


def offers[T](instance: object, protocol: type[T], instead_of: type | None = None) -> TypeGuard[T]:
    """Stricter and quicker than `isinstance`: None is no value, and a method must be callable.

    A method that stands in for that of `instead_of` doesn't count if a subclass replaced only that.
    """
    name, is_method = member_of(cast(type, protocol))
    found = getattr(instance, name, None)
    if found is None or (is_method and not callable(found)):
        return False
    if instead_of:
        replaced, _ = member_of(instead_of)
        for members in map(vars, type(instance).__mro__):
            if name in members or replaced in members:
                return name in members
    return True


@cache
def member_of(protocol: type) -> tuple[str, bool]:
    """The name of its one member, and whether that is a method."""
    (name,) = get_protocol_members(protocol)
    return name, inspect.isfunction(getattr(protocol, name, None))
