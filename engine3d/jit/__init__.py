"""From Python functions to cached machine code.

Two kinds of function become machine code:

- A `@kernel` is scalar code with ordinary control flow, compiled by numba.
- A *traced* function is run once with `Lanes` in place of numbers, and each operation on them emits one SIMD
  instruction. Kernels call those marked `@inline`; shading modes are traced into programs of their own.

Both reach memory only through the structs and spans of `memory`.
"""
