# Lets lit run and count the tests of every executable in or under BUILD/unit: lit --param build=BUILD testsuite/unit
import os

import lit.formats

config.name = "unit"
config.test_format = lit.formats.GoogleTest(".", "")
config.test_source_root = config.test_exec_root = os.path.join(lit_config.params["build"], "unit")
config.environment["OMP_WAIT_POLICY"] = "passive"
# An interrupted run leaves its result files beside the executables.
config.excludes = [name for _, _, names in os.walk(config.test_source_root, followlinks=True)
                   for name in names if name.endswith(".json")]
