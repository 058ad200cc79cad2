import shutil
import subprocess

import pytest


@pytest.mark.skipif(not shutil.which("bash"), reason="needs Bash")
def test_bash_completes_commands_flags_and_choices(gillie, tmp_path):
    script = tmp_path / "gillie.bash"
    script.write_text(gillie.run("completion", "bash").stdout, encoding="utf-8")

    def completed(line):
        press_tab = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _gillie; echo "${COMPREPLY[@]}"'
        command = ["bash", "-c", f'source "$0"; {press_tab}', script, *line.split()]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert completed("gillie obl") == ["obligations"]
    assert completed("gillie todo sn") == ["snooze"]
    assert completed("gillie todo add --pr") == ["--priority"]
    assert completed("gillie todo add --priority h") == ["high"]
    assert not gillie.home.exists()


def test_an_unknown_shell_is_told_the_known_ones(gillie):
    done = gillie.run("completion", "csh")
    assert (done.returncode, done.stdout, "powershell" in done.stderr) == (2, "", True)
