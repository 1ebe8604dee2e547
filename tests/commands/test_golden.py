import base64
import shutil
from pathlib import Path

import pytest

from nodemill.common.diffs import diff_lines
from nodemill.objects.writer import to_yaml
from tests.support.engines import ROOT, run_program
from tests.support.samples import EVERY_KEY

DEPLOYMENT = Path("golden/demo/demo-general.machinedeployment.yaml")


@pytest.fixture
def golden(nodemill):
    shutil.copy(ROOT / "values/minimal.yaml", "values.yaml")
    Path("nodemill.yaml").write_text("releases: [{name: demo, values: [values.yaml]}]\n")
    assert nodemill("golden", "update").status == 0
    return lambda action: nodemill("golden", action)


def edit(old, new):
    path = Path("values.yaml")
    path.write_text(path.read_text().replace(old, new))


def test_our_own_golden_files_are_current(nodemill):
    result = nodemill("golden", "check", "--config", ROOT / "nodemill.yaml")
    assert (result.status, result.err) == (0, ""), result.out


def test_a_change_is_a_small_diff_in_the_same_files(golden):
    names = sorted(Path("golden/demo").iterdir())
    edit("m1.large", "m1.xlarge")
    result = golden("check")
    assert result.status == 1
    assert "-      flavor: m1.large\n+      flavor: m1.xlarge\n" in result.out

    assert golden("update").out.count("wrote") == 2
    assert sorted(Path("golden/demo").iterdir()) == names
    assert (golden("check").status, golden("update").out) == (0, "")


def test_a_missing_or_left_over_file_fails(golden):
    DEPLOYMENT.rename("golden/demo/stray.yaml")
    result = golden("check")
    assert result.status == 1
    assert f"missing: {DEPLOYMENT}\nleft over: golden/demo/stray.yaml\n" in result.out
    golden("update")
    assert golden("check").status == 0


def test_a_release_that_is_gone_loses_only_our_files(golden):
    Path("golden/notes").mkdir()
    for mine in ("golden/notes/mine.yaml", "golden/demo/README.md"):
        Path(mine).write_text("mine")
    Path("nodemill.yaml").write_text("releases: []\n")
    assert golden("check").status == 1
    golden("update")
    assert sorted(map(str, Path("golden").glob("*/*"))) == ["golden/demo/README.md", "golden/notes/mine.yaml"]
    assert golden("check").status == 0


def test_bad_values_leave_the_files_alone(golden):
    before = DEPLOYMENT.read_text()
    edit("machineCount", "machineCuont")
    assert golden("update").status == 2
    assert DEPLOYMENT.read_text() == before


def test_files_checked_out_with_crlf_are_current(golden):
    DEPLOYMENT.write_bytes(DEPLOYMENT.read_bytes().replace(b"\n", b"\r\n"))
    assert golden("check").status == 0


def test_one_name_in_two_namespaces_gets_two_folders(golden):
    entries = ", ".join(f"{{name: demo, namespace: {name}, values: [values.yaml]}}" for name in "ab")
    Path("nodemill.yaml").write_text(f"releases: [{entries}]\n")
    golden("update")
    assert sorted(path.name for path in Path("golden").iterdir()) == ["demo@a", "demo@b"]


def test_no_secret_reaches_a_golden_file(golden):
    Path("values.yaml").write_text(to_yaml(EVERY_KEY[0]))
    golden("update")
    stored = {path: path.read_text() for path in Path("golden").glob("*/*")}
    assert 'clouds.yaml: "<redacted>"' in stored[Path("golden/demo/demo-cloud-credentials.secret.yaml")]
    assert not any(
        "hunter2" in text or base64.b64encode(b"cloud-certificate").decode() in text for text in stored.values()
    )
    edit("hunter2", "rotated")
    assert golden("update").out == ""


def test_control_characters_of_a_stored_file_are_shown_as_text(golden):
    DEPLOYMENT.write_text(DEPLOYMENT.read_text() + "# \x1b[2Jcleared\n")
    result = golden("check")
    assert ("\x1b" in result.out + result.err, "[2Jcleared" in result.out) == (False, True)


def test_the_diff_of_a_long_file_applies(tmp_path):
    before = [f"line {number}" for number in range(2000)]
    after = [f"{line}!" if number % 7 == 0 else line for number, line in enumerate(before) if number % 300 != 1]
    (tmp_path / "file").write_text("\n".join(before) + "\n")
    patch = "\n".join(diff_lines(before, after, ("a/file", "b/file"))) + "\n"
    assert run_program("git", "apply", "--unidiff-zero", stdin=patch, cwd=tmp_path).status == 0
    assert (tmp_path / "file").read_text().splitlines() == after
