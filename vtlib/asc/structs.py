"""`asc.Struct`: a tiling as one argument, with the layout of a C struct."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vtlib.hardware import DTypeLike, as_dtype, whole_number
from vtlib.messages import tr

from .scalars import as_element


@dataclass
class Field:
    """A number in a Struct."""

    dtype: DTypeLike
    default: Any = None
    name: str | None = None  # its name in C++

    if TYPE_CHECKING:  # on an instance it is the number, which in a tiling is whole

        def __get__(self, instance: object, owner: type) -> int: ...


@dataclass
class StructField:
    """A Struct within a Struct."""

    struct_cls: type[Struct]
    default: Struct | None = None
    name: str | None = None


class Struct:
    """Subclass it with a `Field` for each number, and make one with keywords."""

    struct_fields: ClassVar[dict[str, Field | StructField]]

    def __init_subclass__(cls, pack: int = 8) -> None:
        cls.struct_fields = {
            name: field for name, field in vars(cls).items() if isinstance(field, Field | StructField)
        }

    def __init__(self, **fields: Any) -> None:
        for name, field in self.struct_fields.items():
            if name in fields:
                continue
            if isinstance(field, StructField):
                fields[name] = field.default or field.struct_cls()
            elif field.default is None:
                raise TypeError(
                    tr("{struct} needs a value for {name}", struct=type(self).__name__, name=name)
                )
            else:
                fields[name] = field.default
        for name, value in fields.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self.struct_fields.get(name)
        if field is None:
            known = ", ".join(self.struct_fields)
            raise TypeError(
                tr(
                    "{struct} has no field {name}; it has {fields}",
                    struct=type(self).__name__,
                    name=name,
                    fields=known,
                )
            )
        if isinstance(field, Field) and (dtype := as_dtype(field.dtype)).is_float():
            value = float(as_element(float(value), dtype))
        elif isinstance(field, Field):
            value = whole_number(name, value, least=np.iinfo(dtype.numpy).min, most=np.iinfo(dtype.numpy).max)
        super().__setattr__(name, value)

    def pack(self) -> bytes:
        """Its bytes, as a C++ kernel reads them."""
        record = np.zeros((), self._layout())
        record[()] = self._values()
        return record.tobytes()

    @classmethod
    def _layout(cls) -> np.dtype[np.void]:
        parts = [
            (name, as_dtype(field.dtype).numpy if isinstance(field, Field) else field.struct_cls._layout())
            for name, field in cls.struct_fields.items()
        ]
        return np.dtype(parts, align=True)

    def _values(self) -> tuple[Any, ...]:
        values = (getattr(self, name) for name in self.struct_fields)
        return tuple(value._values() if isinstance(value, Struct) else value for value in values)

    def __repr__(self) -> str:
        fields = (f"{name}={getattr(self, name)!r}" for name in self.struct_fields)
        return f"{type(self).__name__}({', '.join(fields)})"
