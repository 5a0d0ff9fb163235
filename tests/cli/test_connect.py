"""The command that prints a client's configuration."""

import json
import shlex


def test_connect_prints_each_client_s_configuration(cli):
    servers = [
        json.loads(cli.run("connect", client).stdout)[key]["booksapi"]
        for client, key in [("cursor", "mcpServers"), ("vscode", "servers")]
    ]
    words = shlex.split(cli.run("connect", "claude-code").stdout)
    assert words[:3] == ["claude", "mcp", "add"] and servers[0] == servers[1]
    assert words[words.index("--") + 1 :] == [servers[0]["command"], *servers[0]["args"]] and words[-1] == str(
        cli.library
    )
    assert (
        "/openapi.json" in cli.run("connect", "chatgpt").stdout
        and "name: booksapi" in cli.run("connect", "skill").stdout
    )
