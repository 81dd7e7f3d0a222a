"""Numbers that exist only when the compiled code runs: eight at a time, or one that all eight lanes share."""

import numbers
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any, NoReturn, TypeAlias

from llvmlite import ir

from engine3d.jit.trace import builder, operand, width

BOOL, INT, LONG, FLOAT, DOUBLE = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.FloatType(), ir.DoubleType()
_FLOAT_TYPES = ir.FloatType, ir.DoubleType

Number: TypeAlias = "Lanes | float"
Operator: TypeAlias = Callable[["Lanes", Number], "Lanes"]

decide: ContextVar[Callable[["Lanes"], bool]] = ContextVar("decide")
"""What answers a Python `if` on lanes: see `control.every_branch`."""


def _pair(first: ir.Value, second: ir.Value) -> str:
    """Return two operands that share a type."""
    if first.type is not second.type and first.type != second.type:
        raise ValueError(f"operands must be of one type, not {first.type} and {second.type}")
    return f"{operand(first)}, {second.get_reference()}"


def _arithmetic(for_floats: str, for_ints: str, *, swapped: bool = False) -> Operator:
    def operate(self: "Lanes", other: Number) -> "Lanes":
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        left, right = unify(other, self) if swapped else unify(self, other)
        if not left.is_float and (not for_ints or (for_floats and left.kind == BOOL)):
            left, right = left.to(FLOAT), right.to(FLOAT)
        if left.is_float and not for_floats:
            raise TypeError("&, | and ~ work on conditions, not on numbers: put brackets round each comparison")
        opcode = f"{for_floats} contract nsz" if left.is_float else for_ints
        return Lanes(builder().write(left.value.type, f"{opcode} {_pair(left.value, right.value)}"))

    return operate


def _comparison(symbol: str) -> Operator:
    def compare(self: "Lanes", other: Number) -> "Lanes":
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        left, right = unify(self, other)
        emit = builder().fcmp_ordered if left.is_float else builder().icmp_signed
        return Lanes(emit(symbol, left.value, right.value))

    return compare


class Lanes:
    """A traced number or condition. It takes Python's arithmetic and comparisons."""

    __slots__ = ("is_float", "kind", "value", "wide")
    __array_ufunc__ = None  # so that numpy's scalars leave the arithmetic to us

    def __init__(self, value: ir.Value) -> None:
        self.value = value
        self.wide = isinstance(value.type, ir.VectorType)
        """Whether each lane has a value of its own."""
        self.kind: ir.Type = value.type.element if self.wide else value.type
        """The type of one lane."""
        self.is_float = isinstance(self.kind, _FLOAT_TYPES)

    def _shaped(self, kind: ir.Type) -> ir.Type:
        return ir.VectorType(kind, self.value.type.count) if self.wide else kind

    def to(self, kind: ir.Type) -> "Lanes":
        """Convert to another type. Floats are cut towards zero, and must fit."""
        if kind is self.kind or kind == self.kind:
            return self
        to_float = isinstance(kind, _FLOAT_TYPES)
        if self.is_float:
            opcode = "fpext" if kind == DOUBLE else "fptrunc" if to_float else "fptosi"
        elif self.kind == BOOL:
            opcode = "uitofp" if to_float else "zext"
        else:
            opcode = "sitofp" if to_float else "sext" if kind.width > self.kind.width else "trunc"
        shaped = self._shaped(kind)
        return Lanes(builder().write(shaped, f"{opcode} {operand(self.value)} to {shaped!s}"))

    def bits_as(self, kind: ir.Type) -> "Lanes":
        """Read the same bits as another type of the same size."""
        return Lanes(builder().bitcast(self.value, self._shaped(kind)))

    def reread_as(self, kind: ir.Type) -> "Lanes":
        """Read the same bits as fewer lanes of a wider whole number."""
        count = self.value.type.count * self.kind.width // kind.width
        return Lanes(builder().bitcast(self.value, ir.VectorType(kind, count)))

    def as_index(self) -> "Lanes":
        """Widen a shared whole number that cannot be negative, which costs no instruction."""
        return Lanes(builder().zext(self.value, LONG))

    def spread(self) -> "Lanes":
        """Give every lane its own copy of a shared value."""
        if self.wide:
            return self
        if isinstance(self.value, ir.Constant):
            return Lanes(_constant(self.kind, (self.value.constant,) * width()))
        single = builder().insert_element(_constant(self.kind, (ir.Undefined,)), self.value, INT(0))
        return Lanes(shuffle(single, single, (0,) * width()))

    def lane(self, index: Number) -> "Lanes":
        """Return one lane's value."""
        return Lanes(builder().extract_element(self.value, lanes(index).value)) if self.wide else self

    def as_bits(self) -> "Lanes":
        """Return a condition as one integer, with lane 0 in the lowest bit."""
        emit = builder()
        return Lanes(emit.zext(emit.bitcast(self.spread().value, ir.IntType(width())), LONG))

    def as_shorts(self) -> list["Lanes"]:
        """Return the low 16 bits of each lane, packed into two integers, with lane 0 lowest."""
        shorts = self.to(ir.IntType(16)).value
        words = Lanes(builder().bitcast(shorts, ir.VectorType(LONG, 2)))
        return [words.lane(0), words.lane(1)]

    def extreme(self, which: str) -> "Lanes":
        """Return the "min" or the "max" of the lanes."""
        name = f"vector.reduce.{'f' if self.is_float else 's'}{which}.v{width()}{self.kind.intrinsic_name}"
        return Lanes(call_llvm(name, self.kind, [self.spread().value]))

    def total(self) -> "Lanes":
        """Return the sum of the lanes, added up in any order."""
        name, vector = f"v{width()}{self.kind.intrinsic_name}", self.spread().value
        if self.is_float:
            return Lanes(call_llvm(f"vector.reduce.fadd.{name}", self.kind, [self.kind(-0.0), vector], ("reassoc",)))
        return Lanes(call_llvm(f"vector.reduce.add.{name}", self.kind, [vector]))

    def any(self) -> "Lanes":
        """Return whether a condition holds in any lane."""
        return self.as_bits() != 0 if self.wide else self

    def all(self) -> "Lanes":
        """Return whether a condition holds in every lane."""
        return ~(~self).any()

    __add__, __radd__ = _arithmetic("fadd", "add"), _arithmetic("fadd", "add", swapped=True)
    __sub__, __rsub__ = _arithmetic("fsub", "sub"), _arithmetic("fsub", "sub", swapped=True)
    __mul__, __rmul__ = _arithmetic("fmul", "mul"), _arithmetic("fmul", "mul", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv", ""), _arithmetic("fdiv", "", swapped=True)
    __and__ = __rand__ = _arithmetic("", "and")
    __or__ = __ror__ = _arithmetic("", "or")
    __xor__ = _arithmetic("", "xor")
    __lshift__, __rshift__ = _arithmetic("", "shl"), _arithmetic("", "ashr")
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]

    def __neg__(self) -> "Lanes":
        return 0 - self

    def __invert__(self) -> "Lanes":
        return self ^ (True if self.kind == BOOL else -1)

    def __abs__(self) -> "Lanes":
        return intrinsic("fabs", self) if self.is_float else intrinsic("smax", self, -self)

    def __floor__(self) -> "Lanes":
        return intrinsic("floor", self) if self.is_float else self

    def __ceil__(self) -> "Lanes":
        return intrinsic("ceil", self) if self.is_float else self

    def __round__(self) -> "Lanes":
        return intrinsic("rint", self) if self.is_float else self

    def __floordiv__(self, other: Number) -> "Lanes":
        if not isinstance(other, Lanes | numbers.Integral) or {self.kind, lanes(other).kind} - {INT, LONG}:
            return (self / other).__floor__()
        # The processor rounds towards zero where Python rounds down, and may trap on a divisor of 0.
        dividend, divisor = unify(self, select(lanes(other) == 0, 1, other))
        quotient = Lanes(builder().sdiv(dividend.value, divisor.value))
        return quotient - ((quotient * divisor != dividend) & (dividend ^ divisor < 0))

    def __mod__(self, other: Number) -> "Lanes":
        return self - self // other * other

    def __rfloordiv__(self, other: float) -> "Lanes":
        return lanes(other) // self

    def __rmod__(self, other: float) -> "Lanes":
        return lanes(other) % self

    def __pow__(self, exponent: Number) -> "Lanes":
        if isinstance(exponent, int | float) and exponent in range(-64, 0):
            return 1 / self**-exponent
        if isinstance(exponent, int | float) and exponent in range(1, 65):  # exact, and right for negative bases
            half = (self * self) ** (int(exponent) // 2) if exponent > 1 else lanes(1.0)
            return half * self if exponent % 2 else half
        from engine3d.jit.functions import power

        return power(self, exponent)

    def __rpow__(self, base: float) -> "Lanes":
        return lanes(float(base)) ** self

    def __bool__(self) -> bool:
        return decide.get()(self if self.kind == BOOL else self != 0)

    def __float__(self) -> NoReturn:
        raise TypeError("this value differs from pixel to pixel: use the functions of engine3d.shading on it")

    __int__ = __index__ = __float__

    def __repr__(self) -> str:
        return "<a value for each pixel>"


_NUMBERS = Lanes, int, float, numbers.Real  # the abstract class last, since it is slow to test for


def lanes(number: Number, kind: ir.Type | None = None) -> Lanes:
    """Return a number as lanes: of type `kind`, if that is given."""
    if isinstance(number, Lanes):
        return number if kind is None else number.to(kind)
    if not isinstance(number, _NUMBERS):
        raise TypeError(f"expected a number, not {number!r}")
    if kind is None:
        kind = _kind_of(number)
    return Lanes(ir.Constant(kind, float(number) if isinstance(kind, _FLOAT_TYPES) else int(number)))


def _kind_of(number: Number) -> ir.Type:
    if isinstance(number, Lanes):
        return number.kind
    return BOOL if isinstance(number, bool) else INT if isinstance(number, numbers.Integral) else FLOAT


def lane_numbers() -> Lanes:
    """Return 0 in the first lane, 1 in the second, and so on."""
    return lane_constants(range(width()))


def lane_constants(values: Sequence[int]) -> Lanes:
    """Return whole numbers, one for each lane."""
    return Lanes(_constant(INT, tuple(values)))


@cache  # llvmlite is slow to make these, and to spell them out
def _constant(kind: ir.Type, values: tuple[Any, ...]) -> ir.Constant:
    return ir.VectorType(kind, len(values))([kind(value) for value in values])


def from_lanes(values: Sequence[Lanes]) -> Lanes:
    """Put single values side by side."""
    vector = ir.VectorType(values[0].kind, len(values))(ir.Undefined)
    for index, value in enumerate(values):
        vector = builder().insert_element(vector, value.value, INT(index))
    return Lanes(vector)


def unify(*operands: Number) -> list[Lanes]:
    """Bring numbers to one type. Floats win over integers; then wide values, whose types are 32 bits, over shared."""
    traced = [each for each in operands if isinstance(each, Lanes)]
    if len(operands) == len(traced) == 2 and traced[0].kind is traced[1].kind and traced[0].wide == traced[1].wide:
        return traced
    wide, kinds = any(each.wide for each in traced), {str(_kind_of(each)) for each in operands}
    if "float" in kinds or "double" in kinds:
        kind = DOUBLE if not wide and "double" in kinds else FLOAT
    elif kinds == {"i1"}:
        kind = BOOL
    else:
        kind = LONG if not wide and "i64" in kinds else INT
    return [lanes(each, kind).spread() if wide else lanes(each, kind) for each in operands]


def select(condition: Number, if_true: Number, if_false: Number) -> Lanes:
    """Choose lane by lane."""
    condition = lanes(condition)
    condition = condition if condition.kind == BOOL else condition != 0
    options = [option.spread() if condition.wide else option for option in unify(if_true, if_false)]
    return Lanes(builder().select(condition.value, options[0].value, options[1].value))


def shuffle(first: ir.Value, second: ir.Value, order: Sequence[int]) -> ir.Value:
    """Pick elements from two vectors laid end to end."""
    operands = ", ".join(map(operand, (first, second, _constant(INT, tuple(order)))))
    return builder().write(ir.VectorType(first.type.element, len(order)), f"shufflevector {operands}")


def joined(vectors: Sequence[ir.Value]) -> ir.Value:
    """Lay vectors of one type end to end. Their number must be a power of two."""
    while len(vectors) > 1:
        vectors = [shuffle(a, b, range(2 * a.type.count)) for a, b in zip(vectors[::2], vectors[1::2], strict=True)]
    return vectors[0]


def interleaved(parts: Sequence[Lanes]) -> ir.Value:
    """Return one vector with the first lane of each part, then the second lane of each, and so on."""
    padded = joined([part.value for part in (*parts, *parts)][: 1 << (len(parts) - 1).bit_length()])
    return shuffle(padded, padded, [part * width() + lane for lane in range(width()) for part in range(len(parts))])


def deinterleaved(first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    """Return the even lanes and the odd lanes of two runs of numbers laid end to end."""
    evens, odds = (Lanes(shuffle(first.value, second.value, range(odd, 2 * width(), 2))) for odd in (0, 1))
    return evens, odds


def pieces(vector: ir.Value, size: int) -> list[ir.Value]:
    """Cut a vector into vectors of `size` elements."""
    return [shuffle(vector, vector, range(start, start + size)) for start in range(0, vector.type.count, size)]


def intrinsic(name: str, *operands: Lanes, flags: tuple[str, ...] = (), extra: Sequence[Any] = ()) -> Lanes:
    """Call one of LLVM's functions whose operands and result have one type."""
    first = operands[0]
    shape = f"v{first.value.type.count}" if first.wide else ""
    values = [*(each.value for each in operands), *extra]
    return Lanes(call_llvm(f"{name}.{shape}{first.kind.intrinsic_name}", first.value.type, values, flags))


def call_llvm(name: str, result: ir.Type, values: Sequence[ir.Value], flags: tuple[str, ...] = ()) -> ir.Value:
    """Call one of LLVM's functions by its full name."""
    module, signature = builder().module, ir.FunctionType(result, [value.type for value in values])
    function = module.globals.get(f"llvm.{name}") or ir.Function(module, signature, f"llvm.{name}")
    return builder().call(function, values, fastmath=flags)
