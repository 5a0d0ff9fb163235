"""What meaning adds to a call, on 50,000 passages. The endpoint is a stand-in that takes no time to think."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from benchmarks import prose
from benchmarks.measures import questions, report, seconds, spread
from tests.support.processes import Product

_DIMENSIONS = 1024


class _RandomVectors(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        rows = np.random.default_rng().integers(-9, 10, (len(texts), _DIMENSIONS)).tolist()
        body = json.dumps({"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


def embedded_book(product: Product) -> None:
    chapters = prose.Language(chinese=True).book(1, 7_000_000, 900)
    asked = questions(chapters, 60, seed=6)
    with ThreadingHTTPServer(("127.0.0.1", 0), _RandomVectors) as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        product.settings |= {"model_url": f"http://127.0.0.1:{endpoint.server_port}", "embedding_model": "random"}
        product.serve().imports(prose.write_epub(product.scratch / "long.epub", "Long", "zh", chapters))

        def timed() -> str:
            return spread([seconds(product.get, "/api/passages", book="long", q=q) for q in asked][10:])

        report("by words: median; 95th percentile", timed())
        report(f"`embed`, with {_DIMENSIONS} dimensions", product.run("embed", "long").stdout.strip())
        report("with meaning", timed())
        endpoint.shutdown()
