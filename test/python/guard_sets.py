"""Large random sets of guards, like those that a deep model leaves, for tests and the benchmark."""

import random


def nested_divisions(guards, symbols, seed=0):
    """The guards, and sizes that meet them all."""
    rng = random.Random(seed)
    sizes = {f"s{i}": rng.randrange(64, 4000) for i in range(symbols)}

    def shrunk():
        text = f"s{rng.randrange(symbols)}"
        for _ in range(rng.randint(1, 4)):
            text = f"(({text} + {rng.randint(-3, 7)}) // {rng.choice([2, 2, 3, 4, 5, 8])})"
        return text

    def guard():
        text = shrunk() if rng.random() < 0.6 else f"({shrunk()} {rng.choice('+-*')} {shrunk()})"
        value, modulus = eval(text, dict(sizes)), rng.choice([2, 3, 4, 8])
        tests = {
            f">= {value - rng.randint(0, 9)}": 8,
            f"<= {value + rng.randint(0, 900)}": 6,
            f"% {modulus} == {value % modulus}": 3,
            f"!= {value + 1}": 2,
            f"== {value}": 1,
        }
        return f"{text} {rng.choices(list(tests), list(tests.values()))[0]}"

    return [guard() for _ in range(guards)], sizes
