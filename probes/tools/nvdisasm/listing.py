"""Gets and parses the SASS that `nvdisasm --print-line-info-inline FILE` prints.

_Z5scalePf:
    //## File "/src/scale.cu", line 4
        /*0060*/               @P0 LDG.E.64 R2, desc[UR4][R2.64+0x8] ;
"""

import re
import tempfile
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from diagnose.probes.model.errors import ProbeFailed
from diagnose.probes.model.stacks import Place
from diagnose.probes.process.helper_tools import call
from diagnose.probes.process.locate import Tool
from diagnose.probes.symbols.ownership import is_users

SMALL_MODULE_BYTES = 500_000
_TIMEOUT_S = 10
_OPTIONS = ("--print-line-info-inline", "--no-dataflow")
# Leaves out the attributes, and the data, which is most of a large module's text.
_CODE_ONLY = "--print-code"
# A __syncwarp often becomes a bare NOP, whatever its mask. Only the second attribute then tells of it.
_ANY_ATTRIBUTE, _WARP_INTRINSICS = "nvinfo : EIATTR_", "nvinfo : EIATTR_COOP_GROUP_INSTR_OFFSETS"
_INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]{4,}\*/\s+(?:@(!?U?P\w) )?([A-Z][\w.]*)(.*?)\s*;")
_LINE = re.compile(r'\s+//## File "(.*?)", line (\d{1,9})')
_TARGET = re.compile(r"\s*\.(?:target\s+sm_|headerflags.*EF_CUDA_SM)(\d+)")


@dataclass(frozen=True)
class Instruction:
    operation: str
    modifiers: tuple[str, ...]
    operands: tuple[str, ...]
    # The predicate that a thread needs to run it.
    guard: str
    # The innermost of the user's lines.
    place: Place | None

    @property
    def label(self) -> str:
        """Where it branches to."""
        return self.operands[-1].strip("`()") if self.operands else ""


@dataclass
class Listing:
    architecture: int = 0
    instructions: list[Instruction] = field(default_factory=list)
    # The position of each function and branch target.
    labels: dict[str, int] = field(default_factory=dict)
    lacks_warp_intrinsics: bool = False

    @cached_property
    def may_synchronise(self) -> bool:
        """Whether any function could hold a barrier, or an intrinsic that takes a mask of threads."""
        return not self.lacks_warp_intrinsics or any(each.operation == "BAR" for each in self.instructions)


@lru_cache(maxsize=1 << 14)
def _parts(opcode: str, operands: str) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    operation, *modifiers = opcode.split(".")
    words = (word.strip() for word in operands.replace(".reuse", "").split(","))
    return operation, tuple(modifiers), tuple(filter(None, words))


def parse(text: str) -> Listing:
    listing, place, frames = Listing(), None, list[Place]()
    listing.lacks_warp_intrinsics = _ANY_ATTRIBUTE in text and _WARP_INTRINSICS not in text
    for line in text.splitlines():
        if found := _INSTRUCTION.match(line):
            place, frames = next(filter(is_users, frames), place), []
            listing.instructions.append(Instruction(*_parts(found[2], found[3]), found[1] or "PT", place))
        elif found := _LINE.match(line):
            frames.append(Place(None, found[1], int(found[2])))
        elif line.endswith(":") and not line[0].isspace():
            listing.labels[line[:-1]] = len(listing.instructions)
            place = None if line.startswith(".text.") else place
        elif found := _TARGET.match(line):
            listing.architecture = listing.architecture or int(found[1])
    return listing


def disassemble(tool: Tool, module: bytes) -> Listing:
    options = _OPTIONS if len(module) <= SMALL_MODULE_BYTES else (*_OPTIONS, _CODE_ONLY)
    with tempfile.NamedTemporaryFile(prefix="diagnose-", suffix=".cubin") as file:
        file.write(module)
        file.flush()
        answer = call([tool.path, *options, file.name], _TIMEOUT_S)
    if answer.status != 0:
        raise ProbeFailed(f"nvdisasm {tool.version} could not read the device code: {answer.last_line}")
    return parse(answer.text)
