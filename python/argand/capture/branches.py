"""Reads the branch that asks about a dynamic number, for an answer that needs no example.

In `n > 1 and mask is None`, Python asks about `n` first, although the whole is false for any `n`
if there is a mask. So `free_answer` follows the bytecode after the question for both answers, as
far as it only reads variables and tests plain values. Nothing of the model's runs, and an
instruction that is not known here ends the path.

In `assert n > 1`, or an `if` that only raises, one answer ends the call. `surviving_answer` is the
other, which the program then checks at each call.
"""

import dis
import functools
import inspect
import re
from types import CodeType, FrameType, NoneType
from typing import Any, NamedTuple

_PLAIN = (NoneType, bool, int, float, str)  # Testing these runs no code.
_IDLE = ("NOP", "EXTENDED_ARG", "NOT_TAKEN")
_VARIABLES = ("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_DEREF")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")
_JUMP = re.compile(r"(POP_)?JUMP_(?:FORWARD_)?IF_(TRUE|FALSE|NONE|NOT_NONE)(?:_OR_POP)?")
_TRANSFER = re.compile("JUMP|FOR_ITER|SEND|YIELD|RETURN|RAISE")  # of control
_COMPARISONS = {"==": True, "!=": False}


class _UnknownError(Exception):
    """What an instruction does cannot be told without running it."""


class _Test(NamedTuple):
    jump: int  # the instruction's position
    jumps_on: bool
    is_copy: bool


def _find_test(frame: FrameType) -> _Test | None:
    """The branch that the frame is about to take on a bool, if it is."""
    instructions, positions = _instructions(frame.f_code)
    if (start := positions.get(frame.f_lasti)) is None:
        return None
    # From Python 3.12 `and` and `or` test a copy, and from 3.13 the test precedes the jump.
    first = instructions[start]
    is_copy = _is_copy(instructions[start - 1]) and not first.is_jump_target
    if first.opname == "TO_BOOL":
        start += 1
    elif first.opname == "COMPARE_OP" and first.argrepr.startswith("bool("):
        start, is_copy = start + 1, False
    while instructions[start].opname in _IDLE:
        start += 1
    jump = _JUMP.fullmatch(instructions[start].opname)
    return _Test(start, jump[2] == "TRUE", is_copy) if jump else None


def surviving_answer(frame: FrameType) -> bool | None:
    """If the frame is testing a bool, and one answer leads straight to a `raise`, the other."""
    if not (test := _find_test(frame)):
        return None
    instructions, positions = _instructions(frame.f_code)

    def raises(start: int) -> bool:
        ends = (x.opname for x in instructions[start:] if _TRANSFER.search(x.opname))
        return next(ends, None) == "RAISE_VARARGS"

    if_taken = raises(positions[instructions[test.jump].argval])
    return None if if_taken == raises(test.jump + 1) else test.jumps_on != if_taken


def free_answer(frame: FrameType) -> bool | None:
    """If the frame is testing a bool, an answer that is right whatever the bool's value."""
    if not (test := _find_test(frame)):
        return None
    instructions, positions = _instructions(frame.f_code)
    stacks: dict[bool, list[Any]] = {
        answer: [answer] * (1 + test.is_copy) for answer in (False, True)
    }
    at = dict.fromkeys(stacks, test.jump)
    while at[False] != at[True] or not _agree(stacks[False], stacks[True]):
        behind = min(at, key=at.__getitem__)
        try:
            target = _step(instructions[at[behind]], stacks[behind], frame)
        except (_UnknownError, LookupError):
            return None
        at[behind] = at[behind] + 1 if target is None else positions[target]
    # A jump may carry the dynamic bool along, whereas the way straight on drops it.
    return not test.jumps_on


@functools.lru_cache(maxsize=256)
def _instructions(code: CodeType) -> tuple[list[dis.Instruction], dict[int, int]]:
    """With each one's position, by its offset."""
    instructions = list(dis.get_instructions(code))
    return instructions, {x.offset: i for i, x in enumerate(instructions)}


def _is_copy(instruction: dis.Instruction) -> bool:
    return instruction.opname == "COPY" and instruction.arg == 1


def _agree(a: list[Any], b: list[Any]) -> bool:
    return len(a) == len(b) and all(x is y for x, y in zip(a, b, strict=True))


def _plain(x: object) -> object:
    if type(x) not in _PLAIN:
        raise _UnknownError
    return x


def _attribute(owner: object, name: str) -> object:
    """One that is simply stored in the object, as a module's `training` is."""
    kind = type(owner)
    is_computed = any(name in vars(base) for base in kind.__mro__)
    if is_computed or kind.__getattribute__ is not object.__getattribute__:
        raise _UnknownError
    try:
        return inspect.getattr_static(owner, name)
    except AttributeError:
        raise _UnknownError from None


def _step(instruction: dis.Instruction, stack: list[Any], frame: FrameType) -> int | None:
    """Applies it to the top of the stack, and returns the offset that it jumps forward to."""
    name, argument = instruction.opname, instruction.argval
    if (jump := _JUMP.fullmatch(name)) and argument > instruction.offset:
        pops, test = jump.groups()
        holds = stack[-1] is None if "NONE" in test else bool(_plain(stack[-1]))
        is_taken = holds == (test in ("TRUE", "NONE"))
        if pops or not is_taken:
            stack.pop()
        return int(argument) if is_taken else None
    if name == "JUMP_FORWARD":
        return int(argument)
    if name in _VARIABLES:
        stack.append(frame.f_locals[argument])
    elif name in _CONSTANTS:
        stack.append(argument)
    elif name == "LOAD_ATTR" and dis.stack_effect(instruction.opcode, instruction.arg) == 0:
        stack.append(_attribute(stack.pop(), argument))
    elif name == "IS_OP":
        stack.append((stack.pop() is stack.pop()) != bool(argument))
    elif name == "COMPARE_OP" and argument in _COMPARISONS:
        stack.append((_plain(stack.pop()) == _plain(stack.pop())) == _COMPARISONS[argument])
    elif name in ("TO_BOOL", "UNARY_NOT"):
        stack.append(bool(_plain(stack.pop())) == (name == "TO_BOOL"))
    elif _is_copy(instruction):
        stack.append(stack[-1])
    elif name == "POP_TOP":
        stack.pop()
    elif name not in _IDLE:
        raise _UnknownError
    return None
