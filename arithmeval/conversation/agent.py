"""A user's agent as a conversation of one request, which a cassette can hold like any other."""

import json

from arithmeval.conversation.types import Response, Send
from arithmeval.core.prompting import Prompting
from arithmeval.core.trial import Conversation, Usage
from generators import AnyProblem

ENDPOINT = "agent"


def converse_with_agent(prompting: Prompting, problem: AnyProblem, send: Send) -> Conversation:
    question = prompting.question_for(problem)
    response = send(ENDPOINT, {"question": question})
    if not isinstance(text := json.loads(response.text)["reply"], str):
        raise TypeError("its reply is not text")
    usage = Usage(requests=1, seconds=response.seconds)
    return Conversation(question=question, text=text, usage=usage)


def as_response(reply: str, seconds: float) -> Response:
    text = json.dumps({"reply": reply})
    return Response(status=200, text=text, url=f"python://user/{ENDPOINT}", seconds=seconds)
