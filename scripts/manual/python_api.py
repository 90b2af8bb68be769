"""The reference of the Python package, from its types and docstrings as Griffe reads them."""

from pathlib import Path

import griffe

#: Keywords that many functions take, as `**layers` and `**options`.
KEYWORDS = {"Layers": "_terrain.Layers", "Options": "_rasters.Options"}

STARS = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}


def _text(documented: griffe.Object) -> str:
    return documented.docstring.value if documented.docstring else ""


def _signature(name: str, function: griffe.Function) -> str:
    parameters: list[str] = []
    for each in function.parameters:
        if each.kind == griffe.ParameterKind.keyword_only and not any(text.startswith("*") for text in parameters):
            parameters.append("*")
        stars = STARS.get(each.kind, "") if each.kind else ""
        typed = f"{stars}{each.name}" + (f": {each.annotation}" if each.annotation else "")
        if each.name != "self":
            parameters.append(typed + (f" = {each.default}" if each.default and not stars else ""))
    returns = f" -> {function.returns}" if function.returns and function.name != "__init__" else ""
    line = f"{name}({', '.join(parameters)}){returns}"
    if len(line) > 80:
        line = "\n".join([f"{name}(", *(f"    {each}," for each in parameters), f"){returns}"])
    return f"```python\n{line}\n```"


def _attributes(owner: griffe.Object) -> str:
    def cell(text: object) -> str:
        return " ".join(str(text).split()).replace("|", r"\|")

    rows = [
        f"| `{name}` | {f'`{cell(each.annotation)}`' if each.annotation else ''} | {cell(_text(each))} |"
        for name, each in owner.members.items()
        if isinstance(each, griffe.Attribute) and not name.startswith("_")
    ]
    return "\n".join(["| Name | Type | Meaning |", "|---|---|---|", *rows]) if rows else ""


def _class(name: str, found: griffe.Class) -> list[str]:
    parts = [f"### `{name}`"]
    made = found.members.get("__init__")
    # A class that takes the engine's own objects is made by a function, not by its user.
    if isinstance(made, griffe.Function) and "_native" not in _signature(name, made):
        parts.append(_signature(name, made))
    parts += [_text(found), _attributes(found)]
    for method in found.members.values():
        if isinstance(method, griffe.Function) and not method.name.startswith("_"):
            parts += [f"#### `{name}.{method.name}`", _signature(method.name, method), _text(method)]
    return parts


def markdown(sources: Path) -> str:
    package = griffe.load("shadecast", search_paths=[sources], allow_inspection=False)
    public = {name: package[name].final_target for name in sorted([*map(str, package.exports or []), "Map"])}
    parts = ["## Functions"]
    for name, found in public.items():
        if isinstance(found, griffe.Function):
            parts += [f"### `{name}`", _signature(name, found), _text(found)]
    parts.append("## Shared keywords")
    parts.append("A function with `Unpack[Layers]` takes all the layers. `Unpack[Options]` takes both tables.")
    for name, path in KEYWORDS.items():
        parts += [f"### {name}", _attributes(package[path])]
    parts.append("## Classes")
    for name, found in public.items():
        if isinstance(found, griffe.Class):
            parts += _class(name, found)
    parts += ["## Types", "These names stand for unions in the signatures above."]
    signatures = "\n".join(parts)
    aliases = [
        f"{name} = {each.value}"
        for module in package.modules.values()
        for name, each in module.members.items()
        if isinstance(each, griffe.Attribute) and name[0].isupper() and not name.isupper() and name in signatures
    ]
    parts.append("```python\n" + "\n".join(sorted(aliases)) + "\n```")
    return "\n\n".join(part for part in parts if part) + "\n"
