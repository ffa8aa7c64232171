"""One arm of the user's, asked and rerun trial by trial in this process."""

from arithmeval import Arm, register
from arithmeval.config import arms
from arithmeval.core.trial import TrialKey
from arithmeval.run.asker import Asker
from arithmeval.run.rerun import Rerunner
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.recording import Recording
from arithmeval.tools.user_code import UserCode
from generators import restore
from tests.support import in_process


class OwnArm:
    def __init__(self, folder, server, flags, **fields):
        self.change(**fields)
        flags = {"model": "scripted", "mode": "record", "base_url": server.url, **flags}
        self.settings = in_process.settings(folder, cases="1", **flags)
        self.code = UserCode(self.settings.options.timeout)
        self.asker = Asker(self.settings, self.code)
        self.rerunner = Rerunner(self.settings, self.code)

    def change(self, **fields):
        arms._registered.clear()
        register(Arm("own", **fields))

    def path(self, problem="3 + 4"):
        return Recording(self.settings.folder).cassette_path(TrialKey("own", restore(problem)))

    def ask(self, problem="3 + 4", sample=0):
        """Record the trial, and check that its cassette replays the same conversation."""
        key, cassette = TrialKey("own", restore(problem), sample), TrialCassette()
        conversation = self.asker.ask(key, cassette)
        setup = self.settings.prompting, self.settings.arms["own"]
        recording = Recording(self.settings.folder)
        recording.add_cassette(cassette, *setup, key, overwrite=True)
        assert recording.replay(*setup, key) == conversation
        return conversation

    def rerun(self, problem="3 + 4"):
        cassette = TrialCassette.load(self.path(problem))
        return self.rerunner.rerun(TrialKey("own", restore(problem)), cassette)


def own_arms(folder, server, monkeypatch):
    """The body of a fixture that gives a function to declare the arm with."""
    monkeypatch.setattr(arms, "_registered", {})
    monkeypatch.setattr("arithmeval.conversation.client.FIRST_BACK_OFF", 0.001)
    made = []

    def declare(flags=None, **fields):
        made.append(OwnArm(folder, server, flags or {}, **fields))
        return made[-1]

    yield declare
    for each in made:
        each.asker.close()
        each.code.close()
