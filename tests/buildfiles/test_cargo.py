"""The Cargo rules. The real cargo is the judge."""

import os
import subprocess

import pytest
from support.command import apply_all, findings, make_files, portfix
from support.compilers import tool

from portfix.engine.registry import Registry
from portfix.testing import run

RULES = [rule for rule in Registry.installed().rules if rule.name.startswith("cargo-")]
ONE_VERSION_ONLY = """fn main() {
    let on: Vec<_> = std::env::vars().filter(|(key, _)| key.starts_with("CARGO_FEATURE_ROCM__")).collect();
    assert!(on.len() == 1, "one ROCm version must be enabled");
    println!("cargo:rustc-env=CHOSEN={}", &on[0].0["CARGO_FEATURE_ROCM__".len()..]);
}"""
SYS = 'sys = { path = "../sys", default-features = false, features = ["%s"] }\n'
OLD, NEW = SYS % "rocm__6_3_0", SYS % "rocm__6_3_1"


def package(name, rest="", version="0.1.0"):
    return f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n\n{rest}'


def workspace(lib, app, top="", sys_default="", mid=None):
    """`app` prints the version that `sys` was built for."""
    below = "mid" if mid else "lib"
    files = {
        "Cargo.toml": f'[workspace]\nresolver = "2"\nmembers = ["app"]\n{top}',
        "sys/Cargo.toml": package("sys", f"[features]\n{sys_default}rocm__6_3_0 = []\nrocm__6_3_1 = []\n"),
        "sys/build.rs": ONE_VERSION_ONLY,
        "sys/src/lib.rs": 'pub const CHOSEN: &str = env!("CHOSEN");',
        "lib/Cargo.toml": package("lib", lib),
        "lib/src/lib.rs": "pub use sys::CHOSEN;",
        "app/Cargo.toml": package("app", app),
        "app/src/main.rs": f'fn main() {{ print!("{{}}", {below}::CHOSEN) }}',
    }
    return files | ({"mid/Cargo.toml": package("mid", mid), "mid/src/lib.rs": "pub use lib::CHOSEN;"} if mid else {})


def cargo(folder, *arguments):
    environment = os.environ | {"CARGO_TARGET_DIR": str(folder.parent / f"{folder.name}-target")}
    command = [tool("cargo"), *arguments, "--offline", "-q"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def versions(folder, name):
    tree = cargo(folder, "tree", "-p", name, "-i", "sys", "--depth", "0", "-f", "{f}")
    assert tree.returncode == 0, tree.stderr
    return [feature for feature in tree.stdout.strip().split(",") if feature.startswith("rocm")]


USES_LIB = '[dependencies]\nlib = { path = "../lib" }\n'


def test_a_workspace_that_panics_builds_after_the_safe_fixes(tmp_path):
    make_files(tmp_path, workspace(f"[dependencies]\n{OLD}", USES_LIB + NEW))
    assert "one ROCm version must be enabled" in cargo(tmp_path, "build", "-p", "app").stderr
    conflict, hard_wired = findings(tmp_path)
    assert (hard_wired["rule"], hard_wired["path"]) == ("cargo-hard-wired-version", "lib/Cargo.toml")
    assert conflict["message"].endswith("app -> sys/rocm__6_3_1, and app -> lib -> sys/rocm__6_3_0")
    assert portfix("apply", cwd=tmp_path).status == 0
    assert cargo(tmp_path, "run", "-p", "app").stdout == "6_3_1"
    assert versions(tmp_path, "lib") == ["rocm__6_3_0"]


ALL_MEMBERS = {
    "plain": workspace(f"[dependencies]\n{OLD}", USES_LIB + NEW),
    "other defaults": workspace(f'[features]\ndefault = ["std"]\nstd = []\n[dependencies]\n{OLD}', USES_LIB + NEW),
    "default of sys": workspace(f"[dependencies]\n{OLD}", USES_LIB + NEW, sys_default='default = ["rocm__6_3_0"]\n'),
    "both inherit": workspace(
        "[dependencies]\nsys.workspace = true\n",
        USES_LIB + 'sys = { workspace = true, features = ["rocm__6_3_1"] }\n',
        top="[workspace.dependencies]\n" + OLD.replace("../", ""),
    ),
}


@pytest.mark.parametrize("shape", ALL_MEMBERS)
def test_a_build_at_the_top_of_the_workspace_works_after_the_safe_fixes(tmp_path, shape):
    files = ALL_MEMBERS[shape]
    make_files(tmp_path, files | {"Cargo.toml": files["Cargo.toml"].replace('["app"]', '["sys", "lib", "app"]')})
    assert "one ROCm version must be enabled" in cargo(tmp_path, "build").stderr
    assert portfix("apply", cwd=tmp_path).status == 0
    assert cargo(tmp_path, "build").returncode == 0
    assert cargo(tmp_path, "run").stdout == "6_3_1"
    assert versions(tmp_path, "lib") == ["rocm__6_3_0"]


def test_moving_the_version_is_unsafe_if_published_users_may_have_defaults_off():
    lib = '[features]\ndefault = ["std"]\nstd = []\n[dependencies]\n' + OLD.replace("path", 'version = "0.1", path')
    [finding] = run(RULES, workspace(lib, USES_LIB)).findings
    assert "elsewhere" in finding.fix.assumption


SHAPES = {
    "table and dotted": workspace(
        "[dependencies.sys]\npath = '../sys'\nfeatures = [\n  'rocm__6_3_0', # why\n]\n",
        f'[dependencies]\nlib.path = "../lib"\n{NEW}',
    ),
    "renamed, for one platform": workspace(
        "[target.'cfg(all(unix, not(target_os = \"macos\")))'.dependencies]\n"
        'hip = { package = "sys", path = "../sys", features = ["rocm__6_3_0"] }\n',
        USES_LIB + NEW,
    ),
    "optional, with other defaults": workspace(
        '[features]\ndefault = ["gpu"]\ngpu = ["dep:sys"]\n[dependencies]\n' + OLD.replace("}", ", optional = true }"),
        USES_LIB + NEW,
    ),
    "inherited": workspace(
        "[dependencies]\nsys.workspace = true\n",
        f"[dependencies]\nlib = {{ workspace = true }}\n{NEW}",
        top='[workspace.dependencies]\nlib = { path = "lib" }\n' + OLD.replace("../", ""),
    ),
    "also the default of sys": workspace(
        '[dependencies]\nsys = { path = "../sys", features = ["rocm__6_3_0"] }\n',
        USES_LIB + NEW,
        sys_default='default = ["rocm__6_3_0"]\n',
    ),
    "through a crate between": workspace(
        f"[dependencies]\n{OLD}", f'[dependencies]\nmid = {{ path = "../mid" }}\n{NEW}', mid=USES_LIB
    ),
    "through a crate between that has defaults off": workspace(
        f"[dependencies]\n{OLD}",
        f'[dependencies]\nmid = {{ path = "../mid" }}\n{NEW}',
        mid=USES_LIB.replace(" }", ", default-features = false }"),
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_program_gets_its_choice_and_libraries_keep_theirs(tmp_path, shape):
    make_files(tmp_path, SHAPES[shape])
    assert versions(tmp_path, "app") == ["rocm__6_3_0", "rocm__6_3_1"]
    apply_all(tmp_path)
    assert versions(tmp_path, "app") == ["rocm__6_3_1"]
    assert versions(tmp_path, "mid" if "between" in shape else "lib") == ["rocm__6_3_0"]


def test_a_user_with_defaults_off_keeps_its_version(tmp_path):
    make_files(tmp_path, workspace(f"[dependencies]\n{OLD}", USES_LIB.replace(" }", ", default-features = false }")))
    apply_all(tmp_path)
    assert versions(tmp_path, "app") == ["rocm__6_3_0"]


def test_the_patch_number_of_the_target_matters(tmp_path):
    make_files(tmp_path, workspace(f"[dependencies]\n{OLD}", USES_LIB))
    apply_all(tmp_path)
    assert findings(tmp_path, "--rocm", "6.3") == findings(tmp_path, "--rocm", "6.3.0") == []
    assert [item["fix"] for item in findings(tmp_path, "--rocm", "6.4.0")] == [None]
    assert portfix("apply", "--rocm", "6.3.1", cwd=tmp_path).status == 0
    assert versions(tmp_path, "app") == ["rocm__6_3_1"]


def test_dropped_features_still_turn_an_optional_dependency_on(tmp_path):
    lib = '[features]\ndefault = ["sys/rocm__6_4_0"]\n[dependencies]\n'
    lib += 'sys = { package = "cubecl-hip-sys", path = "../sys", optional = true, features = ["hip_43482"] }\n'
    files = workspace(lib, USES_LIB)
    files["sys/Cargo.toml"] = package("cubecl-hip-sys", "[features]\nhip_43482 = []\n", "6.4.43482")
    make_files(tmp_path, files)
    assert "rocm__6_4_0" in cargo(tmp_path, "tree").stderr
    apply_all(tmp_path)
    assert (
        cargo(tmp_path, "tree", "-i", "cubecl-hip-sys", "--depth", "0", "-f", "{lib}:{f}").stdout == "cubecl_hip_sys:\n"
    )


@pytest.mark.parametrize(
    "app",
    [
        f"[dependencies]\n{NEW}[build-dependencies]\n{OLD}",
        f"[target.'cfg(unix)'.dependencies]\n{NEW}[target.'cfg(windows)'.dependencies]\n{OLD}",
        '[features]\ndefault = ["a"]\na = ["sys/rocm__6_3_0"]\nb = ["sys/rocm__6_3_1"]\n'
        '[dependencies]\nsys.path = "../sys"',
        'dependencies = 3\nfeatures = ["rocm"]\n[target]\na = 1\n[workspace]\nmembers = 1',
    ],
)
def test_no_conflict(app):
    assert run(RULES, workspace("", app)).findings == []


def test_members_that_are_built_together_conflict():
    files = workspace(f"[[bin]]\nname = 'a'\n[dependencies]\n{OLD}", f"[dependencies]\n{NEW}")
    files["Cargo.toml"] = '[workspace]\nmembers = ["*"]\n'
    del files["lib/src/lib.rs"]
    [finding] = run(RULES, files).findings
    assert "app -> sys/rocm__6_3_1, and lib -> sys/rocm__6_3_0" in finding.message
    assert not finding.fix


@pytest.mark.parametrize(("locked", "rules"), [("6.3.1000", ["cargo-version-conflict"]), ("6.3.1001", [])])
def test_the_locked_version_decides_what_the_default_is(locked, rules):
    files = {
        "Cargo.toml": '[dependencies]\ncubecl-hip-sys = { version = "6.3", features = ["rocm__6_3_0"] }',
        "Cargo.lock": f'[[package]]\nname = "cubecl-hip-sys"\nversion = "{locked}"',
        "src/main.rs": "",
    }
    assert [item.rule for item in run(RULES, files).findings] == rules


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('["a", "rocm__6_3_0"]', '["a"]'),
        ('["rocm__6_3_0", "a",]', '["a",]'),
        ('[\n  "a", # one\n  "rocm__6_3_0",\n]', '[\n  "a", # one\n]'),
        ('[\n  "rocm__6_3_0", # one\n  "a"\n]', '[\n  # one\n  "a"\n]'),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_layout_is_kept(before, after, end):
    text = "[features]\ndefault = [\n    'x', # why\n%s]\nx = []\n[dependencies.s]\nfeatures = %s\n"
    outcome = run(RULES, {"Cargo.toml": (text % ("", before)).replace("\n", end)})
    assert outcome.code == (text % ("    's/rocm__6_3_0',\n", after)).replace("\n", end)


def test_invalid_toml_gets_one_line_and_the_run_goes_on(tmp_path):
    make_files(tmp_path, workspace(f"[dependencies]\n{OLD}", "[dependencies]\nlib = = 1\n"))
    result = portfix("check", "--output-format", "concise", cwd=tmp_path)
    assert result.status == 2
    assert result.err.count("app/Cargo.toml: invalid TOML: invalid value (at line 7, column 7)") == 1
    assert "cargo-hard-wired-version" in result.out
