"""The man page and the bash completion keep up with `--help`."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

COMMANDS = ["compare", "record", "capture", "report", "diff", "history", "export", "doctor"]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])(--[a-z][a-z0-9-]*|-[a-z]\b)", text))


def flags_in_help(cudelta, *command):
    return flags_in(cudelta.text(*command, "--help").partition("\nExample")[0])


@pytest.fixture(scope="module")
def man_page(root):
    return root / "packaging" / "cudelta.1"


@pytest.fixture(scope="module")
def documented(man_page):
    """The flags that have an entry of their own, by section."""
    text = man_page.read_text().replace("\\-", "-")
    text = re.sub(r"\\f[BIRP]", " ", text)
    parts = re.split(r"^\.S[HS] (.*)$", text, flags=re.MULTILINE)
    return {
        name: flags_in(" ".join(re.findall(r"^\.TP\n(.*)", body, flags=re.MULTILINE)))
        for name, body in zip(parts[1::2], parts[2::2])
    }


@pytest.fixture(scope="module")
def complete(cudelta, root):
    """What bash offers at the end of a line."""

    def offers(line):
        script = f"""
            cudelta() {{ {" ".join(map(shlex.quote, cudelta.command))} "$@"; }}
            source {shlex.quote(str(root / "packaging" / "cudelta.bash"))}
            COMP_WORDS=(cudelta "$@") COMP_CWORD=$#
            _cudelta cudelta "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[@]}}"
        """
        command = ["bash", "-c", script, "bash", *line.split(" ")]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
        assert not done.stderr
        return set(done.stdout.split())

    return offers


def test_the_commands_and_global_flags(cudelta, documented, complete):
    assert re.findall(r"^  ([a-z]+)  ", cudelta.text("--help"), flags=re.MULTILINE) == COMMANDS
    flags = flags_in_help(cudelta) | {"--help"}
    assert documented["OPTIONS"] == flags | {"-h"}
    assert complete("") == flags | set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_has_just_the_flags_of_help(cudelta, documented, command):
    parents = {"diff": ["report"], "history": ["report"], "compare": ["report", "diff"]}
    inherited = {flag for parent in parents.get(command, []) for flag in documented[parent]}
    wanted = flags_in_help(cudelta, command) - {"-h", "--help"}
    if command == "compare":
        inherited |= wanted & documented["record"]
    assert documented[command] | inherited == wanted, "edit packaging/cudelta.1"


@pytest.mark.parametrize("command", COMMANDS)
def test_completion_has_just_the_long_flags_of_help(cudelta, complete, command):
    wanted = {flag for flag in flags_in_help(cudelta, command) if flag.startswith("--")}
    assert complete(f"{command} -") == wanted | {"--help"}


@pytest.mark.parametrize(
    "line", ["record --graphs", "diff --metric", "export --to", "export --table"]
)
def test_completion_offers_values_that_help_names(cudelta, complete, line):
    values = complete(f"{line} ")
    assert values and values <= set(re.findall(r"\w+", cudelta.text(line.split()[0], "--help")))


def test_completion_knows_which_flags_of_record_take_a_value(cudelta, complete):
    rows = re.findall(r"^  (?:-., |    )(--\S+)( [A-Z]+\b)?", cudelta.text("record", "-h"), re.M)
    assert len(rows) > 5
    for flag, value in rows:
        assert "bash" in complete(f"record {flag}{value} bas"), flag
        assert ("bash" in complete(f"record {flag} bas")) == (not value), flag


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("di", {"diff"}),
        ("diff a b --metric = g", {"gpu"}),
        ("record -o a.cudelta --no", {"--no-code", "--no-python"}),
        ("record --output = a.cudelta --no", {"--no-code", "--no-python"}),
        ("record -- app --no", set()),
        ("record app --graphs ", set()),
        ("report ", set()),
    ],
)
def test_completion_in_context(complete, line, offers):
    assert complete(line) == offers


def test_completion_offers_the_processes_that_take_captures(complete):
    with open(os.memfd_create("cudelta-capture")):
        assert str(os.getpid()) in complete("capture ")
        assert complete("capture -o ") == set()
    assert str(os.getpid()) not in complete("capture ")


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_the_man_page_formats_without_warnings(man_page):
    command = ["groff", "-man", "-ww", "-Tutf8", "-z", str(man_page)]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
