"""A WSGI application for testing gunicorn's workers by themselves."""


def app(environ, start_response):
    """Answer with the request's body. At /started, begin the reply before reading that."""
    write = start_response("200 OK", [])
    if environ["PATH_INFO"] == "/started":
        write(b"started")
    return [b"got " + environ["wsgi.input"].read()]
