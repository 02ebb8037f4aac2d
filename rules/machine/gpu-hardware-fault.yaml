id: gpu-hardware-fault
title: The GPU has a hardware fault
about: Uncorrectable memory errors and some Xid codes come from the card, not the program. Results computed on it are in doubt.
who: admin
affects: results
for_each: gpu
prior: -3
evidence:
  - when: known(xid.hardware)
    weight: 7
    proof: true
    says: "the driver logged: {xid.hardware}"
  - when: error.ecc
    weight: 7
    proof: true
    says: CUDA reported an uncorrectable ECC or NVLink error
  - when: gpu.uncorrected_ecc_errors > 0
    weight: 4.8
    says: "{gpu.label} has counted {gpu.uncorrected_ecc_errors} uncorrectable ECC errors since the driver started"
  - when: gpu.remap_trouble
    weight: 4.3
    says: "{gpu.label} has bad memory rows whose replacement is pending, or has failed"
  - when: net.wrong_values > 0
    weight: 4.4
    says: "nccl-tests got {net.wrong_values} wrong values, so a GPU or a link between GPUs corrupts data"
  - when: gpu.sensor_error
    weight: 2.3
    says: nvidia-smi shows ERR! for a sensor of {gpu.label}
  - when: known(check.wrong)
    weight: 7
    proof: true
    says: "{gpu.label} gave wrong values in the check: {check.wrong}"
  - when: known(check.error)
    weight: 4.3
    says: "the check, which healthy cards pass, failed on {gpu.label}: {check.error}"
covered: gpu.uncorrected_ecc_errors == 0 or xid.lines > 0
explains: [program-failed, program-hangs, no-gpu-visible, device-out-of-bounds, output-differs]
look_alikes: ["Xid 13, 31 and 43, which are usually the program's", corrected ECC errors]
settle: dmesg | grep -i xid
claims:
  said.hardware_error: 1.7
  said.other_machine and not known(said.slow): 0.4
told_as:
  - Uncorrectable ECC errors or Xid messages, always on one node. The GPU has fallen off the bus, and nvidia-smi shows ERR until a reboot.
remedies:
  - effort: seconds
    do: Keep your jobs off this node[[, with --exclude={program.host}]], and rerun what it computed.
  - effort: ticket
    do: Send the helpdesk this report, with the time and the job's id.
tests:
  - {facts: {net.wrong_values: 12}, expect: likely}
  - {facts: {xid.hardware: Xid 79, xid.lines: 1}, expect: confirmed}
  - {facts: {xid.program: 13, xid.lines: 17}, expect: ruled_out}
  - {facts: {}, expect: not_checked}
