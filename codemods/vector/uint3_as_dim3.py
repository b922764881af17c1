from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Edit, Example, Finding, Fix, Node, contains, field, syntax

from ..analyses.vectors.construction import INDICES


class Uint3AsDim3(CppCodemod):
    """A `uint3` is given where a `dim3` is wanted, as in a launch.

    CUDA's `dim3` converts from it, and HIP's does not. The fix passes the three members.
    """

    name = "uint3-as-dim3"
    group = "vector"
    triggers = (b"uint3",)
    diagnostics = ("no viable conversion from 'uint3' (aka 'HIP_vector_type<unsigned int, 3>') to 'dim3'",)
    reports_unparsed = False
    commit = """Build dim3 from the members of a uint3

    It is the conversion that CUDA's `dim3` makes.
    """
    examples = (
        Example(
            "void run(uint3 block) { work<<<1, block>>>(); }",
            "void run(uint3 block) { work<<<1, dim3(block.x, block.y, block.z)>>>(); }",
        ),
        Example.clean("void run(dim3 block, uint3 at) { work<<<1, block>>>(at); }"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for value in _wanted_as_dim3(file):
            found, text = file.type_of(value), file.text(value)
            if found and found.is_a("uint3") and text not in INDICES:
                message = "on HIP a `uint3` does not convert to `dim3`"
                if value.type in ("identifier", "field_expression") and not syntax.has_side_effects(value):
                    edit = Edit.replace(value, f"dim3({text}.x, {text}.y, {text}.z)")
                    yield self.finding(value, message, fix=Fix.safe(edit, title="Pass its members"))
                else:
                    yield self.finding(value, message, advice="Build a `dim3` from the three members")


def _wanted_as_dim3(file: CppFile) -> Iterator[Node]:
    for launch in file.launches:
        listed = file.trees.node_at(launch)
        if listed and listed.type == "argument_list" and contains(launch, listed):
            yield from listed.named_children[:2]
    for name in file.mentions("dim3"):
        if name.parent:
            yield from _initial_values(name.parent)


def _initial_values(declaration: Node) -> Iterator[Node]:
    for declarator in declaration.children_by_field_name("declarator"):
        value = field(declarator, "value")
        if value and value.type == "argument_list" and value.named_child_count == 1:
            yield value.named_children[0]
        elif value:
            yield value
