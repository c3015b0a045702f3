import random

import pytest

from autoresearch_nb.experiment.strategies import Choice, Greedy, Member
from autoresearch_nb.experiment.strategies.population import Population
from autoresearch_nb.experiment.strategies.sketches import distance, sketch_of

VALLEY = 'awk \'{ print "at", $1 > "/dev/stderr"; print ($1 < 12 ? $1 : 24 - $1) }\' value.txt'


def climb(strategy, seed):
    """The start is the top of a low hill, and a step is too short to reach the high one."""
    chance, places, best = random.Random(seed), {0: 0.0}, 1.0
    for number in range(1, 151):
        strategy.begin(choice := strategy.ask(151 - number))
        place = places[number] = places[choice.parent] + chance.uniform(-1, 1)
        score = max(1 - abs(place), 3 - abs(abs(place) - 4))
        strategy.tell(choice, Member(number, choice.parent, score, sketch_of(b"+%f" % place), score > best))
        best = max(best, score)
    return best


def test_it_leaves_a_local_optimum_that_holds_greedy():
    assert {climb(Greedy(), seed) for seed in range(5)} == {1}
    assert min(climb(Population(1), seed) for seed in range(5)) > 2.5


def test_a_change_that_is_taken_back_leaves_no_distance():
    there, back = (int(sketch_of(patch), 16) for patch in (b"-x = 1\n+x = 2\n", b"-x = 2\n+x = 1\n"))
    assert distance(there, 0) > 0 == distance(there ^ back, 0)


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_gain_beyond_a_valley_ends_on_one_clean_branch(project, jobs, charts):
    prompts = []

    def proposer(attempt):
        value = int((attempt / "value.txt").read_text())
        (attempt / "value.txt").write_text(f"{value + 1}\n")
        prompts.append(attempt.prompt if value == 12 else "")
        return f"{'retry: ' * (jobs > 1)}to {value + 1}"  # or quick duplicates would use up the attempts

    run = project.loop(proposer=proposer, strategy="population", verify=VALLEY, iterations=45, jobs=jobs)
    table, branch = run.ledgers["results"], project.git("branch", "--list", "autoresearch/*")
    first = table[table.status == "keep"].iloc[0]
    assert (first.metric, table.status[first.parent]) == (9, "discard")
    assert int(project.git("show", f"{branch}:value.txt")) == 24 - run.figures["best"]
    assert project.git("rev-list", "--count", f"main..{branch}") == str(run.figures["kept"])
    assert len(project.git("for-each-ref").splitlines()) == 2
    expected = ("do not hold the best code", "Another good program", "What verify printed", "at 12")
    assert any(all(part in prompt for part in expected) for prompt in prompts)
    assert "Ancestors of the best" in (run.path / "report.html").read_text()
    assert run.reproduce().identical


def test_pruning_spares_a_leap_and_a_step_up_from_a_poor_parent(project, monkeypatch):
    choices = iter([Choice(0), Choice(0), Choice(0, is_leap=True), Choice(3), Choice(3)])
    monkeypatch.setattr(Population, "ask", lambda self, left: next(choices))
    verify = "v=$(cat value.txt); for i in 3 2 1; do echo METRIC value=$((v + i)); done; "
    verify += "case $v in 40|50) sleep .3;; 60) sleep 25;; esac; echo METRIC value=$v"
    run = project.loop(11, 12, 50, 40, 60, strategy="population", prune="median", verify=verify, iterations=5)
    assert list(run.ledgers["results"].status[3:]) == ["discard", "discard", "pruned"]
