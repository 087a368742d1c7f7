"""What a batch yields."""

from collections.abc import Iterator
from typing import Any

from scube.batch.tasks import Task
from scube.errors import ScubeError

Record = dict[str, Any]
"""One line of `--json`. A file that failed has only `file` and `error`."""


class Batch(Iterator[Record]):
    """Records in input order, as they finish. Its length is their number."""

    def __init__(self, records: Iterator[Record], files: list[str]) -> None:
        self._records = records
        self.files = files
        """Each record's `file`, known before any work is done."""

    def __next__(self) -> Record:
        return next(self._records)

    def __len__(self) -> int:
        return len(self.files)


def failure(task: Task, error: ScubeError) -> Record:
    return {"file": task.file, "error": str(error)}
