import pytest

from portfix.platforms.target import RocmRange


@pytest.mark.parametrize(
    ("text", "patches"),
    [
        ("6.3.1", [1]),
        ("6.3", [0, 1, 2]),
        (">6.3.1", [2]),
        ("<6.3.1", [0]),
        ("<6.3.0", []),
        ("6.3.1-6.4", [1, 2]),
        ("6.3.42134", [0, 1, 2]),
    ],
)
def test_patch_releases_in_a_range(text, patches):
    releases = RocmRange.parse(text) & RocmRange()
    assert [patch for patch in range(3) if (6, 3, patch) in releases] == patches
    assert releases.exact == ((6, 3, 1) if text == "6.3.1" else None)
