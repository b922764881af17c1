from collections.abc import Iterator, Sequence

from portfix.api import CppCodemod, CppFile, Example, Finding, Severity, Token

from ..tables import table


class GfxModelList(CppCodemod):
    """An `#if` names some models of a GPU generation, and not the others.

    The models of one RDNA generation have the same instructions. A test of `__gfx1100__` that means "RDNA 3"
    silently sends gfx1101 and gfx1102 to the fallback. The list may be deliberate, so there is no fix. With
    `--arch`, only the architectures aimed at count as missing.
    """

    name = "gfx-model-list"
    group = "preprocessor"
    needless_with_toolkit = True
    severity = Severity.WARNING
    enabled_by_default = False
    wave_sizes = (32,)
    triggers = (b"__gfx1",)
    reports_unparsed = False
    examples = (
        Example("#if defined(__gfx1100__)\n#define HAS_WMMA 1\n#endif"),
        Example.clean("#if defined(__GFX11__)\n#define HAS_WMMA 1\n#endif"),
    )

    def check_file(self, file: CppFile) -> Iterator[Finding]:
        for chain in file.outline.conditionals:
            tokens = [token for branch in chain.branches for token in branch.directive.tokens]
            around = file.outline.branches_around(chain.branches[0].directive.start_byte)
            yield from self._check(tokens, [token for branch in around for token in branch.directive.tokens], file)

    def _check(self, tokens: Sequence[Token], outer: Sequence[Token], file: CppFile) -> Iterator[Finding]:
        """`outer` are the conditions round the chain: inside a test of the whole generation, it picks out models."""
        named = {token.text for token in (*tokens, *outer)}
        aimed_at = file.settings.target.architectures
        for generation, entry in table("gpu_generations").items():
            macros = {f"__{model}__": model for model in entry["models"]}
            first = next((token for token in tokens if token.text in macros), None)
            missing = [model for macro, model in macros.items() if macro not in named]
            if aimed_at:
                missing = [model for model in missing if model in aimed_at]
            if first and missing and entry["macro"] not in named:
                family = entry["macro"]
                advice = f"If all are meant, add them, or test `{family}`, which covers every gfx{family[5:7]} model"
                yield self.finding(first, f"this list of {generation} models lacks {', '.join(missing)}", advice=advice)
