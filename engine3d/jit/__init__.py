"""From Python functions to cached machine code, by tracing.

A function is run once with `Lanes` in place of numbers, and each operation on them emits one LLVM instruction, scalar
or SIMD. Python's own calls, loops and conditions happen while it is traced, so they are inlined and unrolled. Those
that must happen in the compiled code are in `control` and `calls`. Memory is reached only through the structs and
spans of `memory`, which Python fills with `instances`.
"""
