"""Facts that only a kernel's machine code gives. It gives some of the counters' too."""

from diagnose.probes.model.fact import declare

PROBE = "code"

_CODE = {
    "kernel.followed": (bool, "a few of its warps were followed through its machine code"),
    "kernel.foreseen": (bool, "few of their addresses and branches depend on data, so that waste would have shown"),
    "kernel.uses_matrix_units": (bool, "it has instructions for the tensor cores"),
    "kernel.half_product_share": (float, "its instructions that multiply and add FP16"),
    "kernel.gapped_share": (float, "its accesses that are made by threads with idle ones between them"),
    "kernel.needless_double_share": (float, "its time for doubles and conversions, where its data holds no doubles"),
    "kernel.double_instruction_share": (float, "its instructions that float would not need"),
    "kernel.only_sums_doubles": (bool, "its doubles are only accumulators"),
    "kernel.division_share": (float, "its instructions that are part of a division or a remainder"),
}

_ALL_CODE = {"code.never_synchronises": (bool, "no kernel has a barrier, or an intrinsic that takes a mask of threads")}

DECLARED = [*declare(PROBE, _CODE, subject="kernel"), *declare(PROBE, _ALL_CODE)]
