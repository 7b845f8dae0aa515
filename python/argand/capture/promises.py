"""Whether a model keeps what `dynamic_shapes` promises of its sizes."""

from collections.abc import Iterator

from argand.capture.dims import Dimension
from argand.capture.findings import NAME, Extent, Findings
from argand.capture.guards import implies

_HUGE = 2**31


def promised(name: str, least: int | None, most: int | None) -> list[str]:
    """The values at which a named `Dim` with this range must work."""
    # As in export, a range that was left to start at 0 promises nothing about 0 and 1.
    most = max(_HUGE, least or 0) if most is None else most
    return list(Extent(least or min(2, most), most).conditions(name))


def broken_promises(findings: Findings) -> list[str]:
    varying = [
        dimension
        for dimension in findings.dimensions.values()
        if not dimension.spec.may_be_static
        and not dimension.spec.min == dimension.spec.max == dimension.example
    ]
    fixed = [dimension for dimension in varying if findings.is_fixed(dimension)]
    named = {d.name: d for d in varying if d.spec.name and d not in fixed}
    problems = [
        f"{d.subject} is marked dynamic, but the model fixes it at {d.spec.derive(d.example)}"
        f" ({findings.defined_at(d.symbol)})"
        for d in fixed
    ]
    for claim, sources in _claims(findings, named):
        involved = [named[name] for name in dict.fromkeys(NAME.findall(claim))]
        premises = [text for d in involved for text in promised(d.name, d.spec.min, d.spec.max)]
        if claim in premises or implies(premises, claim):
            continue
        if len(involved) == 1:
            marked = f"{involved[0].subject} is marked {involved[0].spec.name}"
        else:
            marked = " and ".join(sorted(str(d.spec.name) for d in involved))
            marked += " are different Dims"
        problems.append(f"{marked}, but the model needs {claim}" + f" ({sources})" * bool(sources))
    return problems


def _claims(findings: Findings, named: dict[str, Dimension]) -> Iterator[tuple[str, str]]:
    """What the constraints say of the named `Dim`s alone, and the lines that it comes from."""
    mentions = [(c, set(NAME.findall(c.text))) for c in findings.constraints]
    for name, dimension in named.items():
        definition = findings.definition(name)
        if definition is None or named.keys().isdisjoint(NAME.findall(str(definition))):
            related = [c for c, names in mentions if name in names]
            for claim in findings.extent(dimension.symbol).conditions(name):
                kind = "congruence" if "%" in claim else "range"
                yield claim, findings.sources(*([c for c in related if c.kind == kind] or related))
    for constraint, names in mentions:
        if constraint.kind in ("definition", "relation") and names and names <= named.keys():
            yield constraint.text, findings.sources(constraint)
