"""As many requests as a live run sends, through the SDK with no harness around it."""

import sys
from concurrent.futures import ThreadPoolExecutor

import openai


def main() -> None:
    client = openai.OpenAI(api_key="none", base_url=sys.argv[1])

    def ask(number: int) -> None:
        question = f"What is {number} + 1?"
        client.responses.create(model="scripted", input=[{"role": "user", "content": question}])

    with ThreadPoolExecutor(32) as threads:
        list(threads.map(ask, range(int(sys.argv[2]))))


if __name__ == "__main__":
    main()
