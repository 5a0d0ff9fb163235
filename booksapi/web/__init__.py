"""The HTTP door: the API, the pages, and the server that runs them."""
