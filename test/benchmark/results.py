"""Results, and the JSON file that collects them over several runs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from cases import Case

VERSION = 1


@dataclass(frozen=True)
class Result:
    case: Case
    # When both sides were timed, and at which commit.
    run: str
    # Why there are no figures, if there are none.
    error: str = ""
    # In the suite's unit. `theirs` is 0 where there is no baseline.
    ours: float = 0
    theirs: float = 0
    variant: str = ""
    # The fractions of the measured ceilings.
    arithmetic_share: float = 0
    bandwidth_share: float = 0
    compile_seconds: float = 0
    # What building maps, and all set-up, cost in applications.
    map_cost: float = 0
    setup_cost: float = 0
    dofs: int = 0
    # Of the whole process, the compiler included.
    peak_bytes: int = 0

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if self.theirs else 0

    @property
    def share(self) -> float:
        return max(self.arithmetic_share, self.bandwidth_share)


class ResultsError(Exception):
    """A file cannot be read, or belongs to another machine."""


class Results:
    """The latest result of each case, all from one kind of processor."""

    def __init__(self) -> None:
        self.processor = ""
        self.by_case: dict[Case, Result] = {}

    def claim(self, processor: str) -> None:
        if self.processor not in ("", processor):
            raise ResultsError(f"results from {self.processor} and {processor} do not mix")
        self.processor = processor

    def merge(self, path: Path) -> None:
        try:
            content = json.loads(path.read_text())
            if content["version"] != VERSION:
                raise ValueError(f"its version is not {VERSION}")
            self.claim(content["processor"])
            for entry in content["results"]:
                result = Result(**{**entry, "case": Case(**entry["case"])})
                if result.run >= self.by_case.get(result.case, result).run:
                    self.by_case[result.case] = result
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ResultsError(f"cannot read {path}: {error}") from error

    def save(self, path: Path) -> None:
        """A line for each result. The file is never left half written."""
        entries = ",\n".join(json.dumps(asdict(result)) for result in self.by_case.values())
        head = f'"version": {VERSION}, "processor": {json.dumps(self.processor)}'
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        partial.write_text(f'{{{head}, "results": [\n{entries}\n]}}\n')
        partial.replace(path)
