"""One tool loop, an adapter for each API, and the client that reaches a server."""
