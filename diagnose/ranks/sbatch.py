"""A job script that runs the diagnosis, for someone on a login node."""

from __future__ import annotations

import math
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from diagnose.collect.options import Options
from diagnose.probes.model.errors import DiagnoseError
from diagnose.probes.model.names import program_name
from diagnose.probes.model.secrets import mask_secrets
from diagnose.probes.tools.launchers import launched_program, launcher_words, wrapper_words
from diagnose.site import load_site

_SHORT = {
    "N": "nodes",
    "n": "ntasks",
    "np": "ntasks",
    "c": "cpus-per-task",
    "p": "partition",
    "A": "account",
    "G": "gpus",
    "t": "time",
    "nnodes": "nodes",
}
_RESOURCES = {
    *_SHORT.values(),
    *"ntasks-per-node gres gpus-per-node gpus-per-task mem mem-per-cpu mem-per-gpu qos constraint".split(),
}
_MARGIN_MINUTES, _MINUTES_WITHOUT_A_BUDGET = 5, 60


def _resources(words: Sequence[str]) -> dict[str, str]:
    """What the launcher's own options ask for, the job must have."""
    asked: dict[str, str] = {}
    options = launcher_words(words)[wrapper_words(words) + 1 :]
    for word, following in zip(options, [*options[1:], ""], strict=False):
        if found := re.fullmatch(r"--?([A-Za-z][\w-]*?)(?:=(.*)|(?<=^-.)(\d+))?", word):
            name, value = found[1].replace("_", "-"), found[2] or found[3] or following
            if name == "nproc-per-node" and value.isdecimal():
                asked |= {"gpus-per-node": value, "cpus-per-task": str(4 * int(value))}
            elif (name := _SHORT.get(name, name)) in _RESOURCES and re.fullmatch(r"[\w:,.&|*-]+", value):
                asked[name] = value
    if not any(name.startswith(("gpus", "gres")) for name in asked):
        asked |= {"gpus-per-task": "1"} if asked.keys() & {"ntasks", "ntasks-per-node"} else {"gres": "gpu:1"}
    return {"cpus-per-task": "4"} | asked


def job_script(words: Sequence[str], options: Options, further: Sequence[str]) -> str:
    """`further` holds the options that are not about the evidence, such as --json."""
    flags = [*options.as_words(), *(["--output", str(options.output)] if options.output else []), *further]
    resources = _resources(words)
    # torchrun starts ranks only on its own node.
    if Path(words[wrapper_words(words)]).name == "torchrun" and resources.get("nodes", "1") != "1":
        words, resources["ntasks-per-node"] = ["srun", *words], "1"
    command = shlex.join([sys.executable, "-m", "diagnose", "run", *flags, *words])
    if mask_secrets(command) != command:
        raise DiagnoseError(
            "the command holds what looks like a secret; write the script by hand, with a variable for it"
        )
    name = re.sub(r"[^\w.-]", "_", Path(program_name(launched_program(words)) or "job").stem)
    minutes = (
        math.ceil(options.total_s / 60) + _MARGIN_MINUTES
        if math.isfinite(options.total_s)
        else _MINUTES_WITHOUT_A_BUDGET
    )
    directives = {"job-name": f"diagnose-{name}", "time": str(minutes), "output": "diagnose-%j.out"} | resources
    lines = [
        "#!/bin/bash",
        *(f"#SBATCH --{key}={value}" for key, value in directives.items()),
        "# Check the resources, add the partition and account that your site needs, and submit this with sbatch.",
        *(f"module load {shlex.quote(module)}" for module in dict.fromkeys(load_site().modules.values())),
        f"cd {shlex.quote(os.getcwd())} || exit",
        command,
    ]
    return "\n".join(lines)
