"""A client with no run around it, and a clock on which its waits take no time."""

from concurrent.futures import ThreadPoolExecutor

from arithmeval.config.arms import BUILT_IN, spec_of
from arithmeval.conversation.client import Client
from arithmeval.conversation.loop import converse
from arithmeval.conversation.throttle import Throttle
from arithmeval.core.prompting import Prompting
from arithmeval.tools.calculate import CALCULATE
from arithmeval.tools.calls import run_call
from generators import restore


class FakeClock:
    """Jumps to the end of the shortest wait, once the other threads have had a moment."""

    def __init__(self):
        self.time = 0.0
        self._ends = []

    def now(self):
        return self.time

    def wait(self, changed, seconds):
        end = self.time + seconds + 1e-9
        self._ends.append(end)
        woken = changed.wait(0.001)
        if not woken and end == min(self._ends):
            self.time = max(self.time, end)
            changed.notify_all()
        self._ends.remove(end)


class Connection:
    def __init__(self, url, *, api="responses", timeout=30, concurrency=1, max_requests=None):
        self.clock = FakeClock()
        self.throttle = Throttle(
            concurrency=concurrency, max_requests=max_requests, clock=self.clock
        )
        self.client = Client(base_url=url, timeout=timeout, throttle=self.throttle)
        self.api = api
        self.concurrency = concurrency
        self.responses = []

    def ask(self, problem="3 + 4", arm="plain", **params):
        prompting = Prompting(model="scripted", api=self.api, params=params)
        with self.throttle.trial(2 if arm == "tool" else 1):
            return converse(
                prompting, spec_of(BUILT_IN[arm]), restore(problem), self._send, _answer
            )

    def ask_many(self, count, arm="plain"):
        """The replies to 0 + 1, 1 + 1 and so on, as numbers."""
        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(lambda n: int(self.ask(f"{n} + 1", arm).text), range(count)))

    def _send(self, endpoint, request):
        self.responses.append(response := self.client.send(endpoint, request))
        return response


def _answer(calls):
    return [run_call([CALCULATE], call.name, call.arguments) for call in calls]


def connections(server, **defaults):
    """The body of a fixture that gives a function to connect with."""
    made = []

    def connect(url=None, **options):
        made.append(Connection(url or server.url, **defaults | options))
        return made[-1]

    yield connect
    for connection in made:
        connection.client.close()
