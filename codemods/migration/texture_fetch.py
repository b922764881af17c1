from collections.abc import Iterator

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity

from . import MIGRATED

_SHAPES = ("1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered")
_FUNCTIONS = (
    *("tex1Dfetch", "tex2Dgather"),
    *(f"tex{shape}{form}" for shape in _SHAPES for form in ("", "Lod", "Grad")),
    *(f"surf{shape}{form}" for shape in _SHAPES for form in ("read", "write")),
)
_WITHOUT_IMAGES = ("gfx94", "gfx95")


class TextureFetch(CppCodemod):
    """A kernel reads a texture or a surface, which does not compile for gfx942 or gfx950.

    HIP marks these functions as unavailable there. They compile for gfx90a and for the Radeon architectures, and
    with `arch` set to those, nothing is reported. The first use in each file is.
    """

    name = "texture-fetch"
    group = "migration"
    needless_with_toolkit = True
    severity = Severity.WARNING
    needs_migration = True
    triggers = tuple(name.encode() for name in _FUNCTIONS)
    diagnostics = ("The image/texture API not supported on the device",)
    reports_unparsed = False
    examples = (
        Example(
            "__device__ float at(hipTextureObject_t t, int i) { return tex1Dfetch<float>(t, i); }", beside=MIGRATED
        ),
        Example("__device__ float at(const float* t, int i) { return __ldg(t + i); }", is_clean=True, beside=MIGRATED),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        if self.settings.arch and not any(arch.startswith(_WITHOUT_IMAGES) for arch in self.settings.arch):
            return
        names = [word for word in _FUNCTIONS if any(file.words(word)) and not file.own_definitions(word).macros]
        uses = (use for word in names for use in file.words(word))
        if first := min(uses, default=None):
            advice = "Read plain memory on those GPUs, or leave them out of the `arch` setting"
            yield self.finding(first, f"`{first.text}` does not compile for gfx942 or gfx950", advice=advice)
