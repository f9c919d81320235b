"""Passes a large named tuple, or one within it, between compiled functions as one pointer.

Numba passes every word of a tuple by itself. For the engine's context that is some 150 arguments to each call, which
made the engine several times slower to compile.
"""

from typing import Any

from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, register_model


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference to {target.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.target


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Members(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        member = dict(zip(reference.target.fields, reference.target.types, strict=True)).get(name)
        return _Reference(member) if isinstance(member, types.BaseNamedTuple) else member


@lower_getattr_generic(_Reference)
def _load_member(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    place = reference.target.fields.index(name)
    member = cgutils.gep_inbounds(builder, pointer, 0, place)
    return member if isinstance(reference.target.types[place], types.BaseNamedTuple) else builder.load(member)


@intrinsic
def by_reference(_: Any, target: Any) -> Any:
    """`by_reference(named_tuple)` has the same members, for as long as the function that made it runs."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return _Reference(target)(target), generate
