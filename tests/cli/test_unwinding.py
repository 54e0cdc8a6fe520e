"""Programs with known call chains unwind to exactly those chains."""

import platform
import random
import re
import struct

import pytest
from support import PROGRAMS, kernel_forbids, proflens, record, run, tool
from support.perf_data import USER_MARKER
from support.programs import code_segment, symbol_addresses
from support.stacks import (
    AARCH64_REGISTERS,
    COPIED_STACKS,
    X86_64_REGISTERS,
    TypedEvent,
    TypedPerfData,
    build_chains,
    framed_copies,
    record_quickly,
    stacks_of,
    user_names,
    x86_sample,
)

DWARF = ["--call-graph", "dwarf"]
CHAINS = [
    "spin with_alloca realigned main",
    "spin recurse recurse recurse recurse main",
    "spin library_call main",
    "library_nothing through_plt main",
    "in_vdso main",
    "spin never_returns handler __restore_rt faults main",
]
NO_EH_FRAME = ["-g", "-fno-asynchronous-unwind-tables"]
on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")


def assert_only_chains(found, chains):
    """Every chain was seen, and nothing else but their outer parts."""
    outer_parts = {" ".join(c.split()[at:]) for c in chains for at in range(len(c.split()))}
    assert set(found) <= outer_parts
    assert set(chains) <= set(found)


def chains_in_program(stacks):
    own = set(" ".join(CHAINS).split())
    for names in map(user_names, stacks):
        # Before these come the C library, the vdso, PLT stubs and the dynamic loader.
        start = next((at for at, name in enumerate(names) if name in own), None)
        if start is not None:
            assert names[-1] == "_start", names
            yield " ".join(names[start:-3])


@on_x86_64
@pytest.mark.parametrize(
    "compiler, flags",
    [
        *((c, [f"-fuse-ld={ld}"]) for c in ("gcc", "clang-19") for ld in ("bfd", "lld", "mold")),
        ("gcc", ["-no-pie", "-fcf-protection", "-Wl,-z,ibtplt", "-Wl,--no-eh-frame-hdr"]),
        ("gcc", [*NO_EH_FRAME, "-gz=zlib"]),
        ("clang-19", [*NO_EH_FRAME, "-gdwarf64", "-fuse-ld=lld"]),
    ],
    ids=lambda value: value if isinstance(value, str) else " ".join(value),
)
@pytest.mark.statistical
def test_known_chains(tmp_path, compiler, flags):
    stacks, _ = stacks_of(record_quickly(build_chains(tmp_path, compiler, *flags), *DWARF))
    assert_only_chains(list(chains_in_program(stacks)), CHAINS)
    in_vdso = [user_names(stack) for stack in stacks if stack[0].file == "[vdso]"]
    assert in_vdso and all("in_vdso" in names for names in in_vdso)
    in_program = [stack for stack in stacks if stack[0].file.endswith("/chains")]
    assert sum("main" not in user_names(stack) for stack in in_program) <= 2  # start-up code


@on_x86_64
@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
@pytest.mark.statistical
def test_lazy_binding_through_the_plt_header(tmp_path, linker):
    program = build_chains(tmp_path, "gcc", f"-fuse-ld={linker}", "-Wl,-z,lazy")
    stacks, _ = stacks_of(record_quickly(program, *DWARF, env={"LD_BIND_NOT": "1"}))
    resolving = [names for names in map(user_names, stacks) if "_dl_fixup" in names]
    assert sum(names[-5:-3] == ["through_plt", "main"] for names in resolving) > 10
    assert all(chain.endswith("main") for chain in chains_in_program(stacks))


def mapped(program, registers, base=0):
    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=registers)])
    offset, address, size = code_segment(program)
    data.mmap(1, 1, base + address, size, program, offset)
    return data


@on_x86_64
@pytest.mark.parametrize("linker", ["bfd", "lld", "mold"])
def test_every_instruction_of_the_plt(tmp_path, linker):
    """objdump says how many words each stub has pushed."""
    program = build_chains(tmp_path, "gcc", f"-fuse-ld={linker}", "-Wl,-z,lazy")
    listing = run(tool("objdump"), "-d", "--no-show-raw-insn", "-j", ".plt", program).stdout
    caller = symbol_addresses(program)["_start"] + 5
    instructions = re.findall(r"^ +(\w+):\t(\w+)", listing, re.MULTILINE)
    data, pushed = mapped(program, X86_64_REGISTERS), int(instructions[0][1] == "push")
    for time, (address, name) in enumerate(instructions, 2):
        if time > 2 and int(address, 16) % 16 == 0:
            pushed = 0
        if name in ("push", "jmp", "endbr64", "mov"):
            x86_sample(data, time, int(address, 16), [7] * pushed + [caller, 7, 7])
        pushed += name == "push"
    stacks, _ = stacks_of(data.write(tmp_path / "plt.data"))
    assert len(stacks) > 10
    assert {tuple(user_names(stack)[1:]) for stack in stacks} == {("_start",)}


@pytest.mark.statistical
def test_rust(tmp_path):
    run(tool("rustc"), "-O", PROGRAMS / "chains.rs", "-o", tmp_path / "chains")
    stacks, _ = stacks_of(record_quickly(tmp_path / "chains", *DWARF))
    spinning = [names for names in map(user_names, stacks) if "chains::spin" in names]
    own = [[name for name in names if re.fullmatch(r"chains::\w+", name)] for names in spinning]
    expected = ("chains::spin", "chains::middle", "chains::outer")
    assert set(map(tuple, own)) == {expected, (*expected, "chains::main")}
    assert all(re.search("_start|clone", names[-1]) for names in spinning)


@pytest.mark.parametrize(
    "flags",
    [
        ["-fomit-frame-pointer", "-fasynchronous-unwind-tables"],
        ["-march=armv8.3-a", "-mbranch-protection=pac-ret+leaf", "-fasynchronous-unwind-tables"],
        ["-march=armv8.3-a", "-mbranch-protection=pac-ret+b-key", "-fasynchronous-unwind-tables"],
    ],
    ids=["no frame pointers", "signed with key A", "signed with key B"],
)
@pytest.mark.statistical
def test_aarch64(tmp_path, flags):
    program = tmp_path / "self_sampler"
    target = [
        "--target=aarch64-linux-gnu",
        "-ffreestanding",
        "-nostdlib",
        "-static",
        "-fuse-ld=lld",
    ]
    run(
        tool("clang-19"), *target, "-O2", *flags, PROGRAMS / "self_sampler_aarch64.c", "-o", program
    )
    output = run(tool("qemu-aarch64"), "-cpu", "max", program, input=b"").stdout
    data = mapped(program, AARCH64_REGISTERS)
    for time, (*registers, stack) in enumerate(struct.iter_unpack("<33Q8192s", output), 2):
        data.copied_stack(time, registers[32], registers, stack)
    stacks, warnings = stacks_of(data.write(tmp_path / "aarch64.data"))
    chains = [
        "spin with_alloca main _start",
        "spin recurse recurse recurse main _start",
        "spin handler restorer signals_itself main _start",
    ]
    found = [" ".join(user_names(stack)) for stack in stacks]
    assert_only_chains(found, ["leaf " + chain for chain in chains])
    assert warnings == ""


# As GCC lays out frames: the saved x29 and x30 are at the bottom. `bare` has no unwind rules.
AARCH64_FRAMES = """
.macro function name
.globl \\name; .type \\name, %function; .size \\name, 16; .p2align 4; \\name: ; .endm
function _start; .cfi_startproc; .cfi_undefined x30; bl outer; nop; .cfi_endproc
function outer; .cfi_startproc; stp x29, x30, [sp, #-48]!
  .cfi_def_cfa_offset 48; .cfi_offset x29, -48; .cfi_offset x30, -40
  mov x29, sp; bl bare; nop; .cfi_endproc
function bare; stp x29, x30, [sp, #-64]!; mov x29, sp; nop; nop
function leaf; .cfi_startproc; nop; nop; ret; .cfi_endproc
"""


@pytest.fixture
def aarch64_frames(tmp_path):
    flags = "--target=aarch64-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld", "-x", "assembler"
    run(tool("clang-19"), *flags, "-", "-o", tmp_path / "frames", input=AARCH64_FRAMES)
    return tmp_path / "frames", symbol_addresses(tmp_path / "frames")


def test_aarch64_frames_beyond_a_frame_pointer_step(aarch64_frames, tmp_path):
    program, at = aarch64_frames
    data, stale = mapped(program, AARCH64_REGISTERS), at["leaf"] + 4
    stack = [0x7040, at["outer"] + 12, *[stale] * 6, 0, at["_start"] + 4, *[stale] * 4]
    registers = [0] * 29 + [0x7000, stale, 0x7000, at["bare"] + 8]
    data.copied_stack(2, registers[32], registers, data.words(*stack))
    (found,), _ = stacks_of(data.write(tmp_path / "perf.data"))
    assert user_names(found) == ["bare", "outer", "_start"]


def test_aarch64_takes_a_leafs_caller_from_the_link_register(aarch64_frames, tmp_path):
    program, at = aarch64_frames
    data = mapped(program, 1 << 30)
    data.events[0].fields = COPIED_STACKS.replace("STACK_USER", "")
    for pc, link in (at["leaf"], at["outer"] + 12), (at["outer"] + 12, at["leaf"] + 4):
        chain = [USER_MARKER, pc, at["_start"] + 4]
        data.sample(2, 1, pc, chain, REGS_USER=data.words(2, link))
    stacks, _ = stacks_of(data.write(tmp_path / "perf.data"))
    assert sorted(map(user_names, stacks)) == [["leaf", "outer", "_start"], ["outer", "_start"]]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    program = tmp_path_factory.mktemp("awkward") / "awkward"
    run(tool("gcc"), "-O2", PROGRAMS / "awkward_stacks.c", "-o", program)
    return program


@on_x86_64
@pytest.mark.statistical
def test_a_small_copy_is_counted_and_the_advice_works(awkward):
    stacks, warnings = stacks_of(record_quickly(awkward, *DWARF))
    cut = sum(user_names(stack)[-1:] == ["large_frame"] for stack in stacks)
    share, advice = re.search(
        r"([\d.]+)%  stack copy too small.*perf record (.*)", warnings
    ).groups()
    assert float(share) == pytest.approx(100 * cut / len(stacks), abs=2)

    stacks, warnings = stacks_of(record_quickly(awkward, "-m", "8M", *advice.split()))
    assert {" ".join(names[:-3]) for names in map(user_names, stacks) if names[:1] == ["spin"]} == {
        "spin large_frame main",
        "spin [unknown] calls_generated_code main",
    }
    assert "too small" not in warnings


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    program = build_chains(tmp_path_factory.mktemp("chains"))
    return program, record_quickly(program, *DWARF)


@pytest.mark.statistical
def test_the_kernel_chain_is_joined(tmp_path):
    copy = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=2000"]
    recording = record(tmp_path / "perf.data", copy, DWARF)
    in_kernel = [s for s in stacks_of(recording)[0] if s[0].address >= 2**63]
    if not in_kernel:
        kernel_forbids("sampling itself")
    assert any(len(user_names(stack)) > 1 for stack in in_kernel)
    for stack in in_kernel:
        sides = [frame.address >= 2**63 for frame in stack]
        assert sides == sorted(sides, reverse=True)


def test_threads_do_not_change_the_result(recorded):
    assert stacks_of(recorded[1], "-j1") == stacks_of(recorded[1], "-j5")


@pytest.mark.statistical
def test_a_missing_binary_is_named_as_the_cause(recorded, tmp_path):
    _, warnings = stacks_of(recorded[1], "--symfs", tmp_path, "--buildid-dir", tmp_path)
    assert float(re.search(r"([\d.]+)%  binary missing: give --symfs", warnings)[1]) > 80


@pytest.mark.parametrize("seed", range(6))
def test_damaged_rules_lose_no_sample(recorded, tmp_path, seed):
    program, recording = recorded
    sections = run(tool("readelf"), "-SW", program).stdout
    start, size = (
        int(n, 16) for n in re.search(r"\.eh_frame +\w+ +\w+ (\w+) (\w+)", sections).groups()
    )
    content, rng = bytearray(program.read_bytes()), random.Random(seed)
    for _ in range(size if seed == 0 else 30):
        content[start + rng.randrange(size)] = rng.randrange(256)
    (tmp_path / "chains").write_bytes(content)
    stacks, warnings = stacks_of(recording, "--binary", tmp_path / "chains")
    assert [stack[0] for stack in stacks] == [stack[0] for stack in stacks_of(recording)[0]]
    assert seed != 0 or re.search(r"chains: \.eh_frame.*damaged unwind rules", warnings)


def unwound_with_rules(folder, rules, *flags):
    """The callers of a function that has these rules besides the usual ones, and the warnings."""
    code = ".globl _start\n_start: .cfi_startproc\n.cfi_undefined rip\ncall f\nnop\n.cfi_endproc\n"
    code += f"f: .cfi_startproc\n{rules}\nnop\nret\n.cfi_endproc\n"
    program = folder / "rules"
    flags = "-nostdlib", "-static", *flags, "-x", "assembler"
    run(tool("gcc"), *flags, "-", "-o", program, input=code)
    symbols, data = symbol_addresses(program), mapped(program, X86_64_REGISTERS)
    x86_sample(data, 2, symbols["f"] + 1, [symbols["_start"] + 5, 0])
    (stack,), warnings = stacks_of(data.write(folder / "rules.data"))
    return user_names(stack)[1:], warnings


@on_x86_64
def test_the_limit_of_remembered_states(tmp_path):
    assert unwound_with_rules(tmp_path, ".cfi_remember_state\n" * 256)[0] == ["_start"]
    callers, warnings = unwound_with_rules(tmp_path, ".cfi_remember_state\n" * 257)
    assert callers == [] and "than the limit of 256" in warnings


@on_x86_64
@pytest.mark.parametrize("operation, most", [(0x96, 999), (0x12, 31)], ids=["nop", "dup"])
def test_the_limits_of_an_expression(tmp_path, operation, most):
    for count, callers in [(most, ["_start"]), (most + 1, [])]:
        expression = [0x77, 8] + [operation] * count  # rsp + 8
        rule = [0x0F, len(expression) & 127 | 128, len(expression) >> 7, *expression]
        escape = ".cfi_escape " + ",".join(map(str, rule))
        assert unwound_with_rules(tmp_path, escape)[0] == callers


@on_x86_64
def test_an_unknown_operation_is_not_blamed_on_the_copy(tmp_path):
    callers, warnings = unwound_with_rules(tmp_path, ".cfi_escape 0x0f, 1, 0xfe")
    assert callers == [] and "ended early" in warnings and "too small" not in warnings


@on_x86_64
def test_rules_are_found_without_section_headers(tmp_path):
    assert unwound_with_rules(tmp_path, "", "-Wl,--eh-frame-hdr")[0] == ["_start"]
    content = bytearray((tmp_path / "rules").read_bytes())
    content[0x28:0x30], content[0x3C:0x40] = bytes(8), bytes(4)  # e_shoff; e_shnum, e_shstrndx
    (tmp_path / "rules").write_bytes(content)
    (stack,), warnings = stacks_of(tmp_path / "rules.data")
    assert len(stack) == 2 and "ended early" not in warnings


@pytest.mark.parametrize("rounds", [True, False])
def test_a_mapped_recording_is_read_whole(tmp_path, rounds):
    """Its samples straddle the mapped parts, and without rounds more wait than may stay mapped."""
    data, expected = framed_copies(2500, rounds)
    path = data.write(tmp_path / "perf.data")
    for jobs in "-j1", "-j3":
        assert [[frame.address for frame in s] for s in stacks_of(path, jobs)[0]] == expected


@pytest.mark.parametrize("piped", [False, True])
def test_compressed_copies_of_which_most_is_unused(tmp_path, piped):
    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=X86_64_REGISTERS)])
    data.mmap(1, 1, 0x1000, 0x100000, "//anon")
    chance, expected = random.Random(1), []
    for time in range(2, 400):
        pc, caller, gap = 0x1000 + time, 0x80000 + time, chance.randrange(500)
        unused = chance.choice([0, 1, 2, 7000])
        x86_sample(data, time, pc, [0] * gap + [0, caller + 1], bp=0x7000 + 8 * gap, unused=unused)
        expected.append([pc, caller])
    path = tmp_path / "perf.data"
    _, plain_warnings = stacks_of(data.write(path))
    data.records = data.compressed(81)
    path.write_bytes(data.pipe_bytes() if piped else data.file_bytes())
    for jobs in "-j1", "-j3":
        stacks, warnings = stacks_of(path, jobs)
        assert [[frame.address for frame in stack] for stack in stacks] == expected
        assert warnings == plain_warnings


def test_a_frame_pointer_loop_ends(tmp_path):
    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=X86_64_REGISTERS)])
    data.mmap(1, 1, 0x1000, 0x1000, "//anon")
    x86_sample(data, 2, 0x1100, [0x7010, 0x1201, 0x7000, 0x1301, 0, 0], bp=0x7000)
    (stack,), warnings = stacks_of(data.write(tmp_path / "loop.data"))
    assert [frame.address for frame in stack] == [0x1100, 0x1200, 0x1300]
    assert "100.0%  code with no unwind rules" in warnings


def test_other_processors_keep_the_sampled_address(tmp_path):
    data = TypedPerfData([TypedEvent(fields=COPIED_STACKS, registers=0xFFFF)])
    data.copied_stack(2, 0x1234, [0] * 16, bytes(64), abi=1)
    result = proflens("report", "--no-children", data.write(tmp_path / "arm.data"))
    assert "1234" in result.stdout
    assert "100.0%  registers are not those of x86-64 or AArch64" in result.stderr
