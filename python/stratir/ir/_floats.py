"""The float types."""

from typing import ClassVar, Self

from stratir._ir import Context, Type, make_type, register_class


class FloatType(Type):
    """A float of any format."""

    __slots__ = ()

    @property
    def width(self) -> int:
        """The number of bits."""
        return self._get("width")


class _NamedFloat(FloatType):
    __slots__ = ()
    _keyword: ClassVar[str]

    def __init_subclass__(cls, keyword: str | None = None) -> None:
        if keyword:
            cls._keyword = keyword
            register_class(cls, keyword)

    @classmethod
    def get(cls, context: Context | None = None) -> Self:
        """The type."""
        return make_type(cls._keyword, context)


# MLIR's bindings have no classes for these two.
register_class(FloatType, "f80")
register_class(FloatType, "f128")


class F16Type(_NamedFloat, keyword="f16"):
    """`f16`"""

    __slots__ = ()


class BF16Type(_NamedFloat, keyword="bf16"):
    """`bf16`"""

    __slots__ = ()


class FloatTF32Type(_NamedFloat, keyword="tf32"):
    """`tf32`"""

    __slots__ = ()


class F32Type(_NamedFloat, keyword="f32"):
    """`f32`"""

    __slots__ = ()


class F64Type(_NamedFloat, keyword="f64"):
    """`f64`"""

    __slots__ = ()


class Float4E2M1FNType(_NamedFloat, keyword="f4E2M1FN"):
    """`f4E2M1FN`"""

    __slots__ = ()


class Float6E2M3FNType(_NamedFloat, keyword="f6E2M3FN"):
    """`f6E2M3FN`"""

    __slots__ = ()


class Float6E3M2FNType(_NamedFloat, keyword="f6E3M2FN"):
    """`f6E3M2FN`"""

    __slots__ = ()


class Float8E3M4Type(_NamedFloat, keyword="f8E3M4"):
    """`f8E3M4`"""

    __slots__ = ()


class Float8E4M3Type(_NamedFloat, keyword="f8E4M3"):
    """`f8E4M3`"""

    __slots__ = ()


class Float8E4M3B11FNUZType(_NamedFloat, keyword="f8E4M3B11FNUZ"):
    """`f8E4M3B11FNUZ`"""

    __slots__ = ()


class Float8E4M3FNType(_NamedFloat, keyword="f8E4M3FN"):
    """`f8E4M3FN`"""

    __slots__ = ()


class Float8E4M3FNUZType(_NamedFloat, keyword="f8E4M3FNUZ"):
    """`f8E4M3FNUZ`"""

    __slots__ = ()


class Float8E5M2Type(_NamedFloat, keyword="f8E5M2"):
    """`f8E5M2`"""

    __slots__ = ()


class Float8E5M2FNUZType(_NamedFloat, keyword="f8E5M2FNUZ"):
    """`f8E5M2FNUZ`"""

    __slots__ = ()


class Float8E8M0FNUType(_NamedFloat, keyword="f8E8M0FNU"):
    """`f8E8M0FNU`"""

    __slots__ = ()
