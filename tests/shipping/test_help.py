"""Each command's --help is short and whole, names its page of the manual, and has an example that works."""
import re
import shlex
import shutil

import pytest

from needs import PROJECT

MOST_LINES, MOST_COLUMNS = 66, 100
# The files that the examples name.
STAND_INS = {"release.yaml": "capacity/worker.yaml", "node.yaml": "capacity/node.yaml",
             "scheduler.yaml": "diff/pack.yaml", "trace.csv": "replay/trace.csv"}


def names_listed_by(koordctl, *words):
    return [line.split("\t")[0] for line in koordctl(*words, "--list-options").stdout.splitlines()]


def commands_under(koordctl, *words):
    yield words
    for name in names_listed_by(koordctl, *words):
        if not name.startswith("-"):
            yield from commands_under(koordctl, *words, name)


@pytest.fixture(scope="module")
def helps(koordctl, require):
    require("grpc")
    return {words: koordctl(*words, "--help").stdout for words in commands_under(koordctl)}


def examples_of(text):
    return [line.strip() for line in text.partition("\nExamples:\n")[2].partition("\n\n")[0].splitlines()]


def test_it_fits_a_screen_or_two(helps):
    assert len(helps) > 25
    assert [words for words, text in helps.items() if len(text.splitlines()) > MOST_LINES] == []
    assert [line for text in helps.values() for line in text.splitlines() if len(line) > MOST_COLUMNS] == []


def test_it_names_every_option_and_subcommand(koordctl, helps):
    for words, text in helps.items():
        shown = re.findall(r"[\w-]+", text.partition("\nExamples:\n")[0])
        assert set(names_listed_by(koordctl, *words)) - set(shown) == set(), words


def test_it_names_the_nearest_page_of_the_manual(helps):
    for words, text in helps.items():
        names = ["-".join(("koordctl", *words[:length])) for length in range(len(words), -1, -1)]
        nearest = next(name for name in names if (PROJECT / f"man/{name}.1.scd").exists())
        assert text.endswith(f"see man {nearest}.\n")


def test_it_has_an_example_with_options_that_exist(koordctl, helps):
    for words, text in helps.items():
        assert examples_of(text), words
        for call in [call for example in examples_of(text) for call in example.split(" | ")]:
            arguments = shlex.split(call.partition(" -- ")[0])[1:]
            command = max((known for known in helps if tuple(arguments[:len(known)]) == known), key=len)
            options = {word for word in arguments if word.startswith("-") and word != "-"}
            assert options <= set(names_listed_by(koordctl, *command)), call


def test_the_examples_of_simulate_get_an_answer(koordctl, helps, tmp_path):
    for name, source in STAND_INS.items():
        shutil.copy(PROJECT / "examples" / source, tmp_path / name)
    koordctl("simulate", "-f", PROJECT / "examples/shop", "--write-state", tmp_path / "cluster.json", exit_code=1)
    for words, text in helps.items():
        if words[:1] == ("simulate",) and "snapshot" not in words:
            for example in examples_of(text):
                koordctl(*shlex.split(example)[1:], cwd=tmp_path, exit_code=(0, 1))
