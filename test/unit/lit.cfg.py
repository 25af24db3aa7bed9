"""Makes lit run the GoogleTest programs that nekc_unit_test() builds."""

from pathlib import Path

import lit.formats

lit_config.load_config(config, str(Path(__file__).resolve().parents[1] / "lit.cfg.py"))

config.name = "nekc-unit"
config.test_format = lit.formats.GoogleTest(".", "-test")
config.test_source_root = config.test_exec_root = str(config.build / "test" / "bin")
