"""However a file was saved, it gives the same findings and is written back in the same form."""

import pytest
from support.command import findings, make_files, portfix, snapshot
from support.saved_forms import FORMS

SOURCES = {
    "k.cu": "// {word}\n__global__ void k() {{\n  __shared__ alignas(16) float s[4];  // {word}\n  s[0] = 1;\n}}\n",
    "CMakeLists.txt": "# {word}\nfind_package(hip PATHS /opt/rocm-6.1.0)\n",
    "setup.py": "# {word}\nimport torch\n\nmajor = torch.version.cuda.split('.')[0]\n",
}


def outcome(folder, form):
    """The findings, and the files after the fixes."""
    make_files(folder, {name: form(text) for name, text in SOURCES.items()})
    found = [(item["path"], item["rule"], item["line"], bool(item["fix"])) for item in findings(folder)]
    portfix("apply", "--unsafe-fixes", cwd=folder)
    return found, snapshot(folder)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    found, files = outcome(tmp_path_factory.mktemp("plain"), FORMS["plain"])
    assert {item[0] for item in found} == set(SOURCES)
    return found, {name: text.decode() for name, text in files.items()}


@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"cr"}))  # To CMake, a lone CR ends no line.
def test_sources(tmp_path, plain, form):
    found, files = outcome(tmp_path, FORMS[form])
    if form == "tabs":  # New lines follow the file's indentation, and this one has none.
        files["CMakeLists.txt"] = files["CMakeLists.txt"].replace(b"  ", b"\t")
    templates = {
        name: text.replace("{", "{{").replace("}", "}}").replace("word", "{word}") for name, text in plain[1].items()
    }
    assert found == plain[0]
    assert files == {name: FORMS[form](template) for name, template in templates.items()}


@pytest.mark.parametrize("form", FORMS)
def test_settings_and_ignore_files(tmp_path, form):
    files = {
        "portfix.toml": FORMS[form]('# {word}\nselect = [\n  "shared-alignas",\n]\n'),
        ".ignore": FORMS[form]("# {word}\nother.cu\n"),
        **{name: FORMS["plain"](text) for name, text in (*SOURCES.items(), ("other.cu", SOURCES["k.cu"]))},
    }
    assert [item["path"] for item in findings(make_files(tmp_path, files))] == ["k.cu"]


@pytest.mark.parametrize("form", FORMS)
def test_logs(tmp_path, form):
    log = "{word}\nk.cu:3:14: error: 'alignas' attribute cannot be applied to types\n"
    log += "    3 |   __shared__ alignas(16) float s[4];  // {word}\n"
    make_files(tmp_path, {**{name: FORMS[form](text) for name, text in SOURCES.items()}, "build.log": FORMS[form](log)})
    assert [item["path"] for item in findings(tmp_path, "--from-log", "build.log")] == ["k.cu"]


@pytest.mark.parametrize(
    ("folder", "encoding"), [("größe", "latin-1"), ("外部", "cp932"), ("外部", "gbk"), ("é", "utf-16")]
)
def test_a_name_in_a_setting_is_read_in_its_encoding(tmp_path, folder, encoding):
    files = {
        "portfix.toml": f'exclude = ["{folder}"]\n'.encode(encoding),
        f"{folder}/k.cu": FORMS["plain"](SOURCES["k.cu"]),
    }
    assert findings(make_files(tmp_path, files)) == []
