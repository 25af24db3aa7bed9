"""Runs every test suite on a finished build, and prints the total.

usage: suites.py BUILD_FOLDER
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

TESTS = Path(__file__).resolve().parent


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def run_suite(command: list[str], report_option: str) -> Counter[str]:
    """Counts the outcomes in the JUnit report that `report_option` makes the runner write."""
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        status = subprocess.run([*command, f"{report_option}={report}"], check=False).returncode
        if report.exists():
            counts.update(map(outcome, ElementTree.parse(report).iter("testcase")))
    # A runner that crashes, or finds no tests, has failed too.
    if status != 0 and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main(build: Path) -> int:
    os.environ["NEKC_BUILD"] = str(build)
    lit = ["lit-22", "--succinct", "--verbose", f"-Dbuild={build}", str(TESTS)]
    pytest = [sys.executable, "-m", "pytest", "--quiet", "--numprocesses=2"]
    pytest += ["-o", f"cache_dir={build / 'test' / 'pytest'}", str(TESTS / "numerics")]
    counts = run_suite(lit, "--xunit-xml-output") + run_suite(pytest, "--junitxml")

    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
