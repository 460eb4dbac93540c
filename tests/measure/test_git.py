import subprocess

import pytest

from fx.measure import git


@pytest.fixture
def repository(tmp_path):
    identity = ["-c", "user.name=fx", "-c", "user.email=fx@example.com"]
    commits = [["commit", "--allow-empty", "-qm", subject] for subject in ("First", "Second")]
    for command in ["init", "-q"], *commits:
        subprocess.run(["git", *identity, *command], cwd=tmp_path, check=True)
    return tmp_path


@pytest.mark.parametrize("revision", [":/Fir", "HEAD~", "HEAD^{/First}"])
def test_a_commit_is_found_by_any_notation(repository, revision):
    assert git.commit(repository, revision).subject == "First"


@pytest.mark.parametrize("revision", ["nonsense", "--all", "HEAD..HEAD", "^HEAD", "HEAD:", ""])
def test_what_is_not_a_commit_is_refused(repository, revision):
    with pytest.raises(git.GitError, match="is not a commit"):
        git.commit(repository, revision)


def test_a_shallow_clone_is_named_as_the_cause(repository):
    git.ask(repository, "clone", "--depth=1", repository.as_uri(), "shallow")
    with pytest.raises(git.GitError, match="unshallow"):
        git.commit(repository / "shallow", "HEAD~")


def test_gits_own_words_are_passed_on(repository, monkeypatch, tmp_path_factory):
    with pytest.raises(git.NoRepository):
        git.commits(tmp_path_factory.mktemp("empty"), "HEAD")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(repository / "none"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(git.GitError, match=r"safe\.directory"):
        git.commit(repository, "HEAD")
