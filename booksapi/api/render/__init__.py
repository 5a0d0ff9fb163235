"""The operations and their replies in other forms: OpenAPI, tools for a model, compact text and the reference."""
