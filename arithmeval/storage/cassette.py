"""One trial's vcrpy cassette.

`vcr.use_cassette` patches the whole process, which mixes up concurrent trials. So the
`Cassette` is driven directly, below the conversation, and nothing is patched.
"""

import json
from http import HTTPStatus
from pathlib import Path
from typing import Any

from vcr.cassette import Cassette
from vcr.errors import UnhandledHTTPRequestError
from vcr.matchers import method
from vcr.request import Request
from vcr.serialize import deserialize, serialize

from arithmeval.conversation.types import Json, Response, Send
from arithmeval.storage.atomic import require_readable_format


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
    def deserialize(fields: Any) -> Any:
        """The file is already parsed, to check its version."""
        return fields


class TrialCassette:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._cassette = Cassette(str(path), match_on=(method, _same_endpoint, _same_body))

    def load(self) -> None:
        fields = json.loads(self._path.read_bytes())
        require_readable_format(self._path, fields["version"])
        requests, responses, *_ = deserialize(fields, _Serializer)
        self._cassette.data = list(zip(requests, responses, strict=True))

    def play(self, endpoint: str, body: Json) -> Response:
        try:
            response = self._cassette.play_response(_request(f"/{endpoint}", body))
        except UnhandledHTTPRequestError:
            raise ValueError("it does not hold the request that this trial makes") from None
        return Response(status=response["status"]["code"], text=response["body"]["string"].decode())

    def recording(self, send: Send) -> Send:
        def send_and_keep(endpoint: str, body: Json) -> Response:
            response = send(endpoint, body)
            kept = {
                "status": {"code": response.status, "message": HTTPStatus(response.status).phrase},
                "headers": {"content-type": ["application/json"]},
                "body": {"string": response.text},
            }
            self._cassette.append(_request(response.url, body), kept)
            return response

        return send_and_keep

    def serialized(self) -> str:
        held = {"requests": self._cassette.requests, "responses": self._cassette.responses}
        return str(serialize(held, _Serializer))
