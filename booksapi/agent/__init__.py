"""An agent of our own, on any OpenAI-compatible endpoint. It is the optional extra `agent`."""
