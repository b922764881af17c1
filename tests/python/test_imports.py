import pytest

from portfix.api import cst
from portfix.languages.python.imports import ensure_from_import, ensure_import
from portfix.testing import analyse_python


def used(code, ensure, *what):
    """The code after the import, with the name that was given in the place of `HERE`."""
    file = analyse_python(code)
    name, edits = ensure(file, *what, next(node for node in file.nodes(cst.Name) if node.value == "HERE"))
    text = file.source.text
    for edit in edits:
        text = text[: edit.start_byte] + edit.text.encode() + text[edit.end_byte :]
    return text.decode().replace("HERE", name)


@pytest.mark.parametrize(
    ("module", "before", "after"),
    [
        ("torch", "import torch as t\nHERE", "import torch as t\nt"),
        ("torch", "import torch.nn\nHERE", "import torch.nn\ntorch"),
        ("torch", "import torch.nn as nn\nHERE", "import torch\nimport torch.nn as nn\ntorch"),
        ("torch", "import os\n\nHERE", "import os\n\nimport torch\n\ntorch"),
        ("torch", "HERE\nimport torch", "import torch\n\ntorch\nimport torch"),
        (
            "torch",
            "def f():\n  from torch import a\n  HERE",
            "def f():\n  import torch\n  from torch import a\n  torch",
        ),
        ("torch", "try:\n  import torch\nexcept E:\n  raise\nHERE", "try:\n  import torch\nexcept E:\n  raise\ntorch"),
        ("os", "import glob  # é\nimport sys\nHERE", "import glob  # é\nimport os\nimport sys\nos"),
        ("os", '#!/bin/python\n"""Doc."""\nHERE', '#!/bin/python\n"""Doc."""\nimport os\n\nos'),
        (
            "os",
            "from __future__ import a\n@d\ndef f(): HERE",
            "from __future__ import a\nimport os\n\n\n@d\ndef f(): os",
        ),
        ("os", "import os\ndef f(os): HERE", "import os as _os\nimport os\ndef f(os): _os"),
    ],
)
def test_a_module(module, before, after):
    assert used(before, ensure_import, module) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from a.b import R as S\nHERE", "from a.b import R as S\nS"),
        ("from a.b import C, Ext\nHERE", "from a.b import C, R, Ext\nR"),
        ("from a.b import Ext, C as D\nHERE", "from a.b import Ext, C as D, R\nR"),
        ("from a.b import (\n  C,  # why\n)\nHERE", "from a.b import (\n  C,  # why\n  R,\n)\nR"),
        ("from a.b import (\n  C,\n  Ext\n)\nHERE", "from a.b import (\n  C,\n  R,\n  Ext\n)\nR"),
        ("from a import b\nHERE", "from a import b\nb.R"),
        ("import a\nHERE", "import a\nfrom a.b import R\nR"),
        ("from a.b import C\nR = 1\nHERE", "from a.b import C, R as _R\nR = 1\n_R"),
    ],
)
def test_a_name_in_a_module(before, after):
    assert used(before, ensure_from_import, "a.b", "R") == after
