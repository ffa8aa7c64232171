"""One trial's vcrpy cassette.

`vcr.use_cassette` patches the whole process, which mixes up concurrent trials. So the
`Cassette` is driven directly, below the conversation, and nothing is patched.
"""

import json
from http import HTTPStatus
from pathlib import Path
from typing import Self

from vcr.cassette import Cassette
from vcr.errors import UnhandledHTTPRequestError
from vcr.matchers import method
from vcr.request import Request
from vcr.serialize import deserialize, serialize

from arithmeval.conversation.types import Response, Send
from arithmeval.core.tool import Json
from arithmeval.storage.versioned import require_readable

FORMAT = 1
"""Ours, under the key `format`, which is left out while it is 1. `version` is vcrpy's."""


def _same_endpoint(ours: Request, theirs: Request) -> bool:
    return bool(ours.uri.rpartition("/")[2] == theirs.uri.rpartition("/")[2])


def _same_body(ours: Request, theirs: Request) -> bool:
    return bool(ours.body == theirs.body or json.loads(ours.body) == json.loads(theirs.body))


def _request(url: str, body: Json) -> Request:
    # The only header kept, in either direction, is the content type.
    text = json.dumps(body, separators=(",", ":"))
    return Request("POST", url, text, {"content-type": "application/json"})


class _Serializer:
    """vcrpy's JSON with one line for each interaction, which is a quarter smaller."""

    @staticmethod
    def serialize(fields: Json) -> str:
        rows = (json.dumps(each, separators=(",", ":")) for each in fields["interactions"])
        return f'{{"version":{fields["version"]},"interactions":[\n' + ",\n".join(rows) + "\n]}\n"

    @staticmethod
    def deserialize(fields: Json) -> Json:
        """The file is already parsed, to check its format."""
        return fields


class TrialCassette:
    def __init__(self) -> None:
        self._cassette = Cassette("", match_on=(method, _same_endpoint, _same_body))

    @classmethod
    def load(cls, path: Path) -> Self:
        fields = json.loads(path.read_bytes())
        require_readable(path, fields.get("format", 1), FORMAT)
        loaded = cls()
        requests, responses, *_ = deserialize(fields, _Serializer)
        # `append` would copy each response, to filter what is already filtered.
        loaded._cassette.data = list(zip(requests, responses, strict=True))
        return loaded

    @property
    def url(self) -> str:
        return str(self._cassette.requests[0].uri)

    def play(self, endpoint: str, body: Json) -> Response:
        try:
            response = self._cassette.play_response(_request(f"/{endpoint}", body))
        except UnhandledHTTPRequestError:
            raise ValueError("it does not hold the request that this trial makes") from None
        seconds = response.get("seconds")
        return Response(
            status=response["status"]["code"],
            text=response["body"]["string"].decode(),
            seconds=None if seconds is None else float(seconds),
        )

    def next_request(self) -> Json:
        """The request after those played, which holds what the tools gave back."""
        return dict(json.loads(self._cassette.requests[self._cassette.play_count].body))

    def recording(self, send: Send) -> Send:
        def send_and_record(endpoint: str, body: Json) -> Response:
            response = send(endpoint, body)
            recorded = {
                "status": {"code": response.status, "message": HTTPStatus(response.status).phrase},
                "headers": {"content-type": ["application/json"]},
                "body": {"string": response.text},
                "seconds": response.seconds,
            }
            self._cassette.append(_request(response.url, body), recorded)
            return response

        return send_and_record

    def serialized(self) -> str:
        held = {"requests": self._cassette.requests, "responses": self._cassette.responses}
        return str(serialize(held, _Serializer))
