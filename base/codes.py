"""Enumerations whose members are kept as small integers in the rows of tables."""

from enum import EnumType, IntEnum


class CodeType(EnumType):
    """Lets the compiler recognise these classes."""


class Code(IntEnum, metaclass=CodeType):
    """To compiled code a member is a plain integer. Rows are stored, so a member's number never changes."""
