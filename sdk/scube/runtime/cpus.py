"""How many cores this process may really use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_QUOTA_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
"""Where cgroup v2, and v1, keep a quota and its period."""


def usable_cpus() -> int:
    return min([os.process_cpu_count() or 1, *cpu_quotas()])


@cache
def cpu_quotas(root: Path = Path("/")) -> list[int]:
    """The limits, in whole cores, of this process's control group and of those above it."""
    quotas = []
    for folder in _control_groups(root):
        for names in _QUOTA_FILES:
            with suppress(OSError, ValueError):  # no such file, or the quota is "max"
                words = [word for name in names for word in (folder / name).read_text().split()]
                quota, period = map(int, words)
                if quota > 0:
                    quotas.append(math.ceil(quota / period))
    return quotas


def _control_groups(root: Path) -> Iterator[Path]:
    """A container may see its own group at the top, under whatever name the host gave it."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(name.lstrip("/"))
                for mount in {controllers, controllers and "cpu"}:
                    for each in (group, *group.parents):
                        yield root / "sys/fs/cgroup" / mount / each
