"""`argand.shapes.solve` accepts exactly the sizes that its guards do, and says so briefly."""

import random
import re

import pytest

import argand
from argand import Error, ShapeError
from constraints import CASES, accepted, symbols
from guard_sets import nested_divisions

solve = argand.shapes.solve


def answer(guards):
    solution = solve(guards)
    return [f"{name} == {n}" for name, n in solution.specialized.items()] + solution.constraints


def conflict(guards):
    """The guards that the error blames, or None if there is no error."""
    try:
        solve(guards)
    except ShapeError as error:
        listed = re.findall(r"^  (.*)  \(guard (\d+)\)$", str(error), re.MULTILINE)
        assert all(guards[int(position)] == text for text, position in listed)
        return [text for text, _ in listed]
    return None


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_exact_and_no_longer_than_a_person_would_write(name):
    guards, expected = CASES[name]
    if expected is None:
        assert conflict(guards) == guards[1:]
        return
    names, found = symbols(guards), answer(guards)
    below = {1: 5000, 2: 450, 3: 40}[len(names)]
    assert accepted(found, names, below) == accepted(guards, names, below)
    assert len(found) <= len(expected)
    assert len("".join(found).replace(" ", "")) <= len("".join(expected).replace(" ", ""))


def test_fixed_symbols_are_apart_from_the_constraints():
    solution = solve(["2 * c == 6", "c * h <= 90", "h + c >= 8"])
    assert (solution.specialized, solution.constraints) == ({"c": 3}, ["5 <= h <= 30"])
    assert answer([]) == []


def random_size(rng, names, depth):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice(names) if rng.random() < 0.7 else str(rng.randrange(9))
    a, b = (random_size(rng, names, depth - 1) for _ in range(2))
    b = b if rng.random() < 0.5 else str(rng.randrange(1, 7))
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} // {})", "({} % {})"]
    forms += ["min({}, {})", "max({}, {})", "(-{} + {})", f"({{}} ** {rng.randrange(4)})"]
    return rng.choice([*forms, f"(2 ** {rng.choice(names)})"]).format(a, b)


def random_guard(rng, names, depth=2):
    if depth and rng.random() < 0.25:
        form = rng.choice(["({} and {})", "({} or {})", "({} or {})", "(not {})"])
        return form.format(*(random_guard(rng, names, depth - 1) for _ in range(2)))
    text = random_size(rng, names, 2)
    for _ in range(rng.choice([1, 1, 1, 1, 2])):
        text += f" {rng.choice(['==', '!=', '<', '<=', '>', '>='])} {random_size(rng, names, 1)}"
    return f"({text})"


@pytest.mark.parametrize("seed", range(10))
def test_random_guards_against_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(300):
        names = ["a", "b", "c"][: rng.choice([1, 2, 2, 3])]
        below = {1: 80, 2: 18, 3: 8}[len(names)]
        guards = [random_guard(rng, names) for _ in range(rng.randint(1, 4))]
        expected = accepted(guards, names, below)
        if (blamed := conflict(guards)) is None:
            assert accepted(answer(guards), names, below) == expected, guards
            continue
        assert not accepted(blamed, names, below), guards
        for i in range(len(blamed)):
            assert conflict(blamed[:i] + blamed[i + 1 :]) is None, guards


def test_a_large_set_is_exact_around_a_point_that_fits():
    guards, sizes = nested_divisions(500, 100)
    given, found = (
        compile(" and ".join(f"({text})" for text in texts), "<guards>", "eval")
        for texts in (guards, answer(guards))
    )
    rng = random.Random(0)
    verdicts = []
    for _ in range(3000):
        name = rng.choice(list(sizes))
        point = sizes | {
            name: max(0, sizes[name] + rng.randint(-1, 1) * rng.choice([1, 3, 20, 99]))
        }
        verdicts.append(eval(given, dict(point)))
        assert eval(found, dict(point)) == verdicts[-1], point
        sizes = point if verdicts[-1] else sizes
    assert 300 < sum(verdicts) < 2700


@pytest.mark.parametrize(
    "guard",
    [
        "",
        "n >",
        "n = 1",
        "(n > 1",
        "n / 2 > 1",
        "n > 1.5",
        "f(n) > 1",
        "n.x > 1",
        "é > 1",
        "n > \0",
    ],
)
def test_malformed_text_is_an_error(guard):
    with pytest.raises(Error) as raised:
        solve(["n > 0", guard])
    assert not isinstance(raised.value, ShapeError)


@pytest.mark.parametrize("guards", ["n > 1", None, 3, [3], [None], [["n > 1"]], [b"n > 1"]])
def test_guards_must_be_a_list_of_strings(guards):
    with pytest.raises(Error, match=r"must be a (list of strings|string), not"):
        solve(guards)


@pytest.mark.parametrize("guard", ["n // 0 > 1", "n % (m - m) == 0", "not n // 0 == 1"])
def test_a_guard_that_divides_by_zero_does_not_hold(guard):
    assert conflict(["n > 1", guard]) == [guard]


def test_a_divisor_counts_only_where_python_would_reach_it():
    assert answer(["n == 3 or n // 0 > 1"]) == ["n == 3"]


@pytest.mark.parametrize(
    "guard",
    ["n ** 1000000000 > 5", "n < 9 ** 9 ** 9 ** 9", "(n + m) ** 4000 > 1", "n ** n ** n > 3"],
)
def test_a_huge_power_is_kept_or_refused(guard):
    try:
        found = answer([guard])
    except Error as error:
        assert not isinstance(error, ShapeError)
    else:
        assert found == [guard]
