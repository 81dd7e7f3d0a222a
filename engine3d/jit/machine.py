"""From LLVM code to machine code, and from machine code to an address that can be called."""

import ctypes
from functools import cache
from typing import Any

from llvmlite import binding as llvm

_X86_V2 = ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3")
_X86_LEVELS = {"x86-64-v3": (*_X86_V2, "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"), "x86-64-v2": _X86_V2}


@cache
def processor() -> tuple[str, str]:
    """Return the triple and the processor to compile for: a whole family, so that a cache can change machines."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if not triple.startswith("x86_64"):
        return triple, "generic"
    features = llvm.get_host_cpu_features()
    return triple, next((level for level, needs in _X86_LEVELS.items() if all(map(features.get, needs))), "x86-64")


def is_arm() -> bool:
    """Tell whether the code is for 64-bit ARM. Under emulation that is not what the machine is."""
    return processor()[0].startswith(("aarch64", "arm64"))


def _target_machine(triple: str, name: str) -> Any:
    target = llvm.Target.from_triple(triple)
    relocation = "static" if triple.startswith("x86") else "default"
    # On ARM, scheduling again after register allocation is 6% of compiling, and out-of-order cores gain nothing by it.
    features = "-use-postra-scheduler" if triple.startswith(("aarch64", "arm64")) else ""
    return target.create_target_machine(name, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


def assemble(code: str, entry: str, symbol: str, thorough: bool) -> bytes:
    """Optimise LLVM code and return an object file in which only `entry`, renamed to `symbol`, is visible.

    `thorough` optimising takes twice as long. Code that was tuned by hand gains little from it.
    """
    triple, name = processor()
    machine, module = _target_machine(triple, name), llvm.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != entry:
            value.linkage = "internal"
    module.get_function(entry).name = symbol
    module.verify()
    (_optimise_thoroughly if thorough else _optimise_quickly)(module, machine)
    return bytes(machine.emit_object(module))


def _pass_builder(machine: Any, level: int) -> Any:
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False  # they are wide already
    return llvm.create_pass_builder(machine, tuning)


def _optimise_thoroughly(module: Any, machine: Any) -> None:
    """Run all of -O2."""
    builder = _pass_builder(machine, 2)
    builder.getModulePassManager().run(module, builder)


def _optimise_quickly(module: Any, machine: Any) -> None:
    """Run only the function simplification of -O1: the shortest pipeline on offer that hoists code out of loops."""
    builder, passes = _pass_builder(machine, 1), llvm.create_new_module_pass_manager()
    passes.add_global_opt_pass()  # gives subroutines the fast calling convention
    passes.add_post_order_function_attributes_pass()  # tells callers which memory a subroutine leaves alone
    passes.run(module, builder)
    for function in module.functions:
        if not function.is_declaration:
            builder = _pass_builder(machine, 1)  # a builder serves one run
            builder.getFunctionPassManager().run(function, builder)


@cache
def _engine() -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine(*processor()))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))  # never freed: at exit, a daemon thread may be in its code
    return engine


def link(object_file: bytes, symbol: str) -> int:
    """Load an object file into this process for good, and return the address of its function."""
    _engine().add_object_file(llvm.ObjectFileRef.from_data(object_file))
    _engine().finalize_object()
    return int(_engine().get_function_address(symbol))
