# Lets lit run and count the tests of every executable in BUILD/unit: lit --param build=BUILD testsuite/unit
import os

import lit.formats

config.name = "unit"
config.test_format = lit.formats.GoogleTest(".", "")
config.test_source_root = config.test_exec_root = os.path.join(lit_config.params["build"], "unit")
config.environment["OMP_WAIT_POLICY"] = "passive"
# An interrupted run leaves its result files beside the executables.
config.excludes = [name for name in os.listdir(config.test_source_root) if name.endswith(".json")]
